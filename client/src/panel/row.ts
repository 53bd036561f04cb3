import type { PanelBranch, PanelCommand, PanelFinding } from '../../../server/src/protocol';
import { blocks } from '../situation';

/** A line of the Gate panel. Commands get it as their argument. */
export interface Row {
  id: string;
  root?: string;
  /** The manifest's menus match on this. */
  kind:
    | 'verdict'
    | 'note'
    | 'task'
    | 'check'
    | 'runnable'
    | 'mutation'
    | 'lines'
    | 'problem'
    | 'file'
    | 'finding'
    | 'failure'
    | 'command';
  label: string;
  description?: string;
  tooltip?: string;
  /** A codicon. A file has its own icon. */
  icon?: string;
  location?: PanelFinding['location'];
  finding?: PanelFinding;
  command?: PanelCommand;
  /** The name of the command whose output it can show. */
  log?: string;
  /** For a file of the branch: the two sides of its diff. */
  changes?: PanelBranch['files'][number] & { mergeBase: string };
  children?: Row[];
  collapsed?: boolean;
}

export const join = (...parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join(' · ');

/** What a row's menus may offer. */
export const contextOf = ({ kind, location, finding, log, changes }: Row): string =>
  [
    kind,
    location && 'placed',
    finding && blocks(finding) && 'blocking',
    finding?.install && 'installable',
    log && 'ran',
    changes && 'changed',
  ]
    .filter(Boolean)
    .join(' ');
