"""A handle's tie to one session, which may be made later than the handle."""

import logging
from collections.abc import Mapping
from typing import Any

from ..model.columns import Layout
from ..model.results import SessionInfo, SessionSettings
from ..model.session_settings import CHANGEABLE, checked_settings, first_difference, new_settings
from .calls import SessionKey, open_session
from .connection import Connection

logger = logging.getLogger("boxscore")


class Link:
    def __init__(
        self,
        connection: Connection,
        name: str,
        truth_from: Any,
        created: Any,
        lazy: bool,
        settings: Mapping[str, Any],
    ) -> None:
        given = checked_settings(settings)
        self.connection, self.opening = connection, open_session(name, truth_from, created, given)
        self.key = SessionKey(name)
        self._changeable = {field: given[field] for field in CHANGEABLE if field in given}
        if lazy:  # these stand in until the server has answered
            self._take_settings(new_settings(given))

    def _take_settings(self, settings: SessionSettings) -> None:
        self.settings, self.layout = settings, Layout(settings)

    def learn(self, info: SessionInfo) -> SessionInfo:
        self._take_settings(info.settings)
        self.key = SessionKey(info.name, self.key.uid or info.uid)
        return info

    def _join(self, info: SessionInfo) -> None:
        if difference := first_difference(self.learn(info).settings, self._changeable):
            # No error: a service that restarts must still join a session that was updated.
            logger.warning(
                "boxscore session %r keeps its %s; `update` changes that", info.name, difference
            )

    def opened(self, **patience: Any) -> SessionKey:
        if not self.key.uid:
            self._join(self.connection.run(self.opening, **patience))
        return self.key

    async def opened_async(self) -> SessionKey:
        if not self.key.uid:
            self._join(await self.connection.run_async(self.opening))
        return self.key
