import type { History, HistoryCommit } from '../../../server/src/protocol';
import { plural } from '../situation';

export interface HistoryPage {
  root: string;
  title: string;
  /** What was judged, and by what. */
  note: string;
  history: History;
}

// In the order shown. A sign tells them apart where the colours do not.
const STATES = {
  blocked: { heading: 'Blocked', sign: '✕' },
  unjudged: { heading: 'Could not be judged', sign: '?' },
  warned: { heading: 'Warned', sign: '!' },
  passed: { heading: 'Passed', sign: '✓' },
};
const MOST_FINDINGS = 20;

const escaped = (text: string): string =>
  text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
const withCode = (text: string): string => escaped(text).replace(/`([^`]+)`/g, '<code>$1</code>');
const opens = (place: object): string => `data-opens="${escaped(JSON.stringify(place))}"`;

/** The body of the history view. The page rides along in it, to be shown again after a reload. */
export function pageHtml(page: HistoryPage): string {
  const { commits, tables } = page.history;
  const groups = Object.entries(STATES)
    .map(([state, { heading }]) => ({
      heading,
      rows: commits.filter((one) => one.state === state),
    }))
    .filter(({ rows }) => rows.length > 0);
  const counts = groups.map(({ heading, rows }) => `${rows.length} ${heading.toLowerCase()}`);
  const section = (heading: string, rows: string[]): string =>
    `<h2>${escaped(heading)}</h2><ul>${rows.join('')}</ul>`;
  const sections = groups.map(({ heading, rows }) => section(heading, rows.map(commitRow)));
  const figures = tables.map(({ title, rows }) =>
    section(
      title,
      rows.map(
        ({ name, text }) =>
          `<li class="figure"><code>${escaped(name)}</code> ${escaped(text)}</li>`,
      ),
    ),
  );
  // The figures say more than the commits that passed.
  sections.splice(groups.at(-1)?.heading === STATES.passed.heading ? -1 : Infinity, 0, ...figures);
  return `<main data-page="${escaped(JSON.stringify(page))}">
    <h1>${escaped(page.title)}</h1>
    <p>${plural(commits.length, 'commit')}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}. ${escaped(page.note)}</p>
    <nav aria-label="Commits, oldest first">${commits.toReversed().map(cell).join('')}</nav>
    <p class="ends"><span>${commits.at(-1)?.date ?? ''}</span><span>${commits[0]?.date ?? ''}</span></p>
    ${sections.join('')}</main>`;
}

function cell({ id, state, subject }: HistoryCommit): string {
  const label = escaped(`${STATES[state].heading}: ${id.slice(0, 8)} ${subject}`);
  const sign = state === 'passed' ? '' : STATES[state].sign;
  return `<button class="${state}" data-shows="${id}" title="${label}" aria-label="${label}">${sign}</button>`;
}

function commitRow({ id, state, subject, date, error, findings }: HistoryCommit): string {
  const rows = findings.slice(0, MOST_FINDINGS).map(({ code, level, detail, path, line }) => {
    const place = path
      ? `<span class="link">${escaped(path)}${line ? `:${line}` : ''}</span> `
      : '';
    return `<button class="finding" ${opens({ commit: id, path, line })}>${place}${withCode(detail)} <small>${level} · ${escaped(code)}</small></button>`;
  });
  const left = findings.length - rows.length;
  const notes = [left > 0 && `and ${left} more`, error].filter((note) => !!note) as string[];
  return `<li><button id="${id}" class="commit ${state}" ${opens({ commit: id })}><b>${STATES[state].sign}</b> ${escaped(subject)} <small>${id.slice(0, 8)} · ${date}</small></button>
    ${rows.join('')}${notes.map((note) => `<p class="finding">${withCode(note)}</p>`).join('')}</li>`;
}
