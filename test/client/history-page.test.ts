import { expect, test } from 'vitest';
import { pageHtml } from '../../client/src/history/page';

test("the user's text stays text on the history page", () => {
  const text = '"><img src=x>`<i>`';
  const findings = [{ code: 'a', level: 'block', detail: text, path: text }];
  const commits = [{ id: 'abc', subject: text, date: '', state: 'blocked', error: text, findings }];
  const tables = [{ title: text, rows: [{ name: text, text }] }];
  const html = pageHtml({ root: text, title: text, note: text, history: { commits, tables } });
  expect(html).toContain('&#60;img');
  expect(html).not.toMatch(/<img|<i>/);
});
