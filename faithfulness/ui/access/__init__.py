"""Who may reach the app.

The gate is ASGI middleware, so that it stands before pages, uploads, downloads and the WebSocket alike.
"""

from faithfulness.ui.access.gate import middleware
from faithfulness.ui.access.widgets import require_sign_in, sign_out_button

__all__ = ["middleware", "require_sign_in", "sign_out_button"]
