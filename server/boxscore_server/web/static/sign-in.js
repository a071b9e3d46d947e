// The form that asks for a token.

import { hasToken, keepToken } from "./api.js";
import { element, labelled } from "./dom.js";

export function signIn(retry) {
  const token = element("input", {
    type: "password",
    required: true,
    autofocus: true,
    pattern: " *[!-~]+ *",
    title: "Printable ASCII with no spaces",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(token.value.trim());
    retry();
  };
  return element(
    "section.empty",
    element("h1", "This server needs a token"),
    element("p", "A read-only token is enough. It is kept until you close this tab."),
    element("form.controls", { onsubmit }, labelled("Token", token), element("button", "Sign in")),
    hasToken() && element("p.refusal", { role: "alert" }, "The server does not know that token."),
  );
}
