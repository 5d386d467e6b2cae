"""The few calls to Label Studio's API that move a round there and back."""

import os
from typing import Any
from urllib.parse import urlsplit

import requests

from longtail.errors import UsageError, WorkLeft
from longtail.settings.annotation import KEY_VARIABLE
from longtail.storage.userfiles import Row

TIMEOUT = (10, 600)  # seconds to connect, and to answer


class Server:
    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.query:
            raise UsageError("server is not a plain http or https URL: give one like http://localhost:8080.")
        self.url = url.rstrip("/")
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key and self._key.isascii() and self._key.isprintable()):
            raise UsageError(f"Put a token from Label Studio's Account & Settings page in {KEY_VARIABLE}.")

    def find(self, mark: str) -> Row | None:
        """The project whose title ends with `mark`."""
        found = self.call("GET", "projects/", params={"title": mark})["results"]
        return next((project for project in found if project["title"].endswith(mark)), None)

    def put(self, title: str, mark: str, settings: Row, tasks: list[Row]) -> int:
        """Create a project or update its settings, and return its number. Tasks go in once."""
        if project := self.find(mark):
            self.call("PATCH", f"projects/{project['id']}/", json=settings)
        else:
            project = self.call("POST", "projects/", json={"title": f"{title} {mark}", **settings})
        if not project.get("task_number"):
            self.call("POST", f"projects/{project['id']}/import", json=tasks)
        return project["id"]

    def export(self, project: int) -> list[Row]:
        """The annotated tasks, with each annotator's address in place of their number."""
        tasks = self.call("GET", f"projects/{project}/export", params={"exportType": "JSON"})
        people = {user["id"]: {"id": user["id"], "email": user["email"]} for user in self.call("GET", "users/")}
        for annotation in (annotation for task in tasks for annotation in task["annotations"]):
            if isinstance(person := annotation["completed_by"], int):
                annotation["completed_by"] = people.get(person, person)
        return tasks

    def call(self, method: str, path: str, **content: Any) -> Any:
        # A personal access token is a JWT, which buys an access token that lasts minutes. A legacy token is sent as is.
        is_jwt = self._key.count(".") == 2
        access = self._send("POST", "token/refresh/", json={"refresh": self._key})["access"] if is_jwt else None
        headers = {"Authorization": f"Bearer {access}" if access else f"Token {self._key}"}
        return self._send(method, path, headers=headers, **content)

    def _send(self, method: str, path: str, **content: Any) -> Any:
        url = f"{self.url}/api/{path}"
        try:
            response = requests.request(method, url, timeout=TIMEOUT, allow_redirects=False, **content)
        except requests.RequestException as error:
            raise WorkLeft(f"No answer from {self.url} ({type(error).__name__}): check --server, and rerun.") from None
        if response.status_code in (401, 403):
            raise UsageError(f"{self.url} refused access: put a valid personal access token in {KEY_VARIABLE}.")
        try:
            answer = response.json()
        except ValueError:
            raise UsageError(f"{url} answered {response.status_code} and no JSON: check --server.") from None
        if not response.ok:
            reason = str(answer.get("validation_errors") or answer.get("detail")).replace(self._key, "[KEY]")
            raise WorkLeft(f"{url} answered {response.status_code} ({reason[:300]}): mend that, and rerun.")
        return answer
