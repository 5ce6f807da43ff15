from faithfulness.i18n import _
from faithfulness.ui import session
from faithfulness.ui.examples import editor, problems, shelf, tools
from faithfulness.ui.widgets import links, show

project = session.project()

with show.heading(_("Examples")):
    view = links.switch(_("View"), "view", {"list": _("Browse"), "problems": _("Problems")})
    editor.write_button(project)
    tools.draw(project)

if view == "problems":
    problems.draw(project)
else:
    shelf.browse(project)
editor.edit_dialog(project)
