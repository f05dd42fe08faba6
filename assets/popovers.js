// Streamlit puts an open popover at the end of the page, so Tab from its button would pass it by.

document.onkeydown = ({ key, shiftKey, target }) => {
  const popover = document.querySelector('[data-testid="stPopoverBody"]');
  if (popover && key === "Tab" && !shiftKey && target.matches('[data-testid="stPopoverButton"]')) {
    popover.tabIndex = -1;
    popover.focus(); // The key then goes on to the first control in it.
  }
};
