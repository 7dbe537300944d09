// Pointing at a word or a rule lights its counterparts.

const linksOf = (element) => element.dataset.links.split(" ");

function counterparts(target) {
  const word = target.closest(".line [data-links]");
  if (word) {
    const links = new Set(linksOf(word));
    const words = [...word.closest(".line").querySelectorAll("[data-links]")];
    return words.filter((other) => linksOf(other).some((link) => links.has(link)));
  }
  const rule = target.closest(".hiero-derivation [data-rule]");
  return rule ? rule.closest(".hiero-derivation").querySelectorAll(`[data-rule="${rule.dataset.rule}"]`) : [];
}

document.addEventListener("mouseover", ({ target }) => {
  for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
  for (const element of counterparts(target)) element.classList.add("lit");
});

// A click in a tree opens that rule.
document.addEventListener("click", ({ target }) => {
  if (!target.closest(".hiero-branch")) return;
  for (const element of counterparts(target)) {
    if (element.matches("details")) {
      element.open = true;
      element.scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
  }
});
