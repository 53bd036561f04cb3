/* global acquireVsCodeApi, document */
const vscode = acquireVsCodeApi();
vscode.setState(JSON.parse(document.querySelector('main').dataset.page));

document.addEventListener('click', ({ target }) => {
  const { opens, shows } = target.closest('button')?.dataset ?? {};
  if (opens) vscode.postMessage(JSON.parse(opens));
  if (shows) document.getElementById(shows).focus();
});
