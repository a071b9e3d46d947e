"""Who may read, and who may write."""

import hmac

from boxscore import Unauthenticated

from .options import Options


class Access:
    def __init__(self, options: Options) -> None:
        self._may_write = {token.encode(): False for token in options.read_tokens}
        self._may_write |= {token.encode(): True for token in options.tokens}

    @property
    def is_open(self) -> bool:
        return not self._may_write

    def may_write(self, authorization: str | None) -> bool:
        """Judge an `authorization` header. Raises Unauthenticated unless it may at least read."""
        if self.is_open:
            return True
        scheme, _, given = (authorization or "").partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthenticated(
                "this server needs a token: set BOXSCORE_TOKEN, or send it as a bearer token"
            )
        presented = given.strip().encode(errors="replace")
        for token, may_write in self._may_write.items():
            if hmac.compare_digest(token, presented):
                return may_write
        raise Unauthenticated("the token is not one that this server knows")
