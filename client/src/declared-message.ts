/** The commit message with the `!` that declares a break. One with no type gets `feat`. */
export function withBreakDeclared(message: string): string {
  const [head, type] = /^(\s*\w+(?:\([^\n)]*\))?)!?:/.exec(message) ?? [];
  return head ? `${type}!:${message.slice(head.length)}` : `feat!: ${message.trimStart()}`;
}
