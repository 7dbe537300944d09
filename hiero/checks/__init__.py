"""The check report: where a post-editor should look first."""
