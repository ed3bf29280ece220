"""Moves the secrets in a container's variables and arguments into a Secret. It runs as it did before."""

from dataclasses import dataclass
from typing import Any

from argosy.core.objects import Obj
from argosy.migrate.importing.harvest import Harvest
from argosy.migrate.importing.secrets import is_secret_variable, named_items, secret_spans


@dataclass(frozen=True)
class Concealer:
    harvest: Harvest
    owner: str
    """How the keys in the Secret start."""
    source: str

    def variable(self, variable: Obj) -> Obj:
        name, value = str(variable.get("name")), variable.get("value")
        # Kubernetes fills in $(NAME) in a value, but not in one that comes from a Secret.
        if is_secret_variable(name, value) and "$(" not in str(value):
            rest = {key: each for key, each in variable.items() if key != "value"}
            return rest | self._from_secret(name, str(value))
        return variable

    def container(self, container: Obj) -> Obj:
        given = container.get("env") or []
        if not (isinstance(given, list) and all(isinstance(each, dict) for each in given)):
            return container
        env = list(map(self.variable, given))
        words = {
            field: [self._word(name, word, env) for name, word in named_items(container[field], field)]
            for field in ("command", "args")
            if isinstance(container.get(field), list)
        }
        return container | words | ({"env": env} if env else {})

    def _word(self, name: str, word: Any, env: list[Obj]) -> Any:
        """Adds a variable to `env` for each secret, and refers to that."""
        for start, end in reversed(secret_spans(name, word) if isinstance(word, str) else ()):
            variable = f"IMPORTED_SECRET_{len(env) + 1}"
            env.append(self._from_secret(variable, word[start:end]))
            word = f"{word[:start]}$({variable}){word[end:]}"
        return word

    def _from_secret(self, name: str, text: str) -> Obj:
        # In a Pod's own text, $$ stands for $.
        self.harvest.concealed.add(text)
        ref = self.harvest.hide(f"{self.owner}.{name}", text.replace("$$", "$"), self.source)
        return {"name": name, "valueFrom": {"secretKeyRef": ref}}
