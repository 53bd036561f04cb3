export const REDACTED = '[redacted]';

const SECRET_NAME = String.raw`(?:passw(?:or)?d|passphrase|api[_-]?key|secret(?:[_-]?(?:access[_-]?)?key)?|token)`;
const VALUE = String.raw`(?:\\*"[^"\n]*"|'[^'\n]*'|[^\s&]+)`;

// The first group, where there is one, is kept.
const SECRETS = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[^]*?(?:-----END [A-Z ]*-----|$)/g,
  /(\bBearer[ \t]+|\bAuthorization["']?:[ \t]*["']?(?:Basic|Token)[ \t]+)[\w.~+/=-]+/gi,
  new RegExp(String.raw`(${SECRET_NAME}\\*["']?[ \t]*=[ \t]*)${VALUE}`, 'gi'),
  // After a colon a bare "token" is more often a parser's complaint than a secret.
  new RegExp(String.raw`((?<!\s(?=token:))${SECRET_NAME}\\*["']?:[ \t]*)${VALUE}`, 'gi'),
  new RegExp(String.raw`(--[\w-]{0,30}${SECRET_NAME}[ \t]+)(?!-)${VALUE}`, 'gi'),
  /(:\/\/[^\s/:@]{1,200}:)[^\s/@]{1,500}(?=@)/g,
  /()\b(?:AKIA|ASIA)[A-Z0-9]{16}/g,
  /()\b(?:xox[a-z]|xapp)-[\w-]{8,}/g,
  /(hooks\.slack\.com\/services\/)[\w/]+/g,
  /()\b(?:gh[pousr]_|github_pat_|glpat-|npm_(?=[A-Za-z0-9]{36}))[\w-]{16,}/g,
];

export const redact = (text: string): string =>
  SECRETS.reduce((rest, secret) => rest.replace(secret, `$1${REDACTED}`), text);
