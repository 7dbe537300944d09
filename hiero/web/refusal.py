"""A request that is not served, answered as LibreTranslate answers one."""

from starlette.responses import JSONResponse


class Refusal(Exception):
    """The message goes to the client alone, since it may quote the request."""

    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message

    def response(self) -> JSONResponse:
        headers = {"Retry-After": "1"} if self.status == 429 else None
        return JSONResponse({"error": self.message}, self.status, headers)
