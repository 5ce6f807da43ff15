// Makes the browser's history and the sidebar's links behave as on any site. The shell sets `data-project`.
if (!window.historyKept) {
  window.historyKept = true;
  const push = history.pushState.bind(history);
  const project = () => document.documentElement.dataset.project;

  // A page fills in the project and run that its address left out, and the bare address leads on to a page.
  // Neither is a step for Back to stop at.
  history.pushState = (state, title, address) => {
    const next = new URL(address, location);
    for (const name of ["project", "run"]) {
      if (!new URL(location).searchParams.has(name)) next.searchParams.delete(name);
    }
    const same = next.pathname === location.pathname && `${next.searchParams}` === `${new URL(location).searchParams}`;
    same || location.pathname.endsWith("/") ? history.replaceState(state, title, address) : push(state, title, address);
  };

  // An address's ids belong to its own project, which only a new session takes from it.
  addEventListener("popstate", (event) => {
    if ((new URL(location).searchParams.get("project") ?? "") === project()) return;
    event.stopImmediatePropagation();
    location.reload();
  }, { capture: true });

  // A sidebar link that is copied or opened in a new tab stays in this project.
  const inSidebar = "a[data-testid=stSidebarNavLink]";
  const aim = ({ target }) => {
    const link = target.closest?.(inSidebar);
    if (link) link.search = project() && new URLSearchParams({ project: project() });
  };
  for (const type of ["pointerdown", "focusin"]) addEventListener(type, aim);

  // Streamlit follows the history without loading the page again. Its link to the open page would do nothing.
  addEventListener("click", (event) => {
    const link = event.target.closest(`a.tf-inside, ${inSidebar}[aria-current=page]`);
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    aim(event);
    push(null, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
    document.querySelector(".stMain").scrollTo(0, 0);
  }, { capture: true });
}
