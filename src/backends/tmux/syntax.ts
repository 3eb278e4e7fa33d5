/** One tmux command and its arguments, each to be taken as it is. */
export type TmuxCommand = string[];

/** Several commands as the arguments of one tmux client, which reads a final `;` as the end of a command. */
export function toArgv(commands: TmuxCommand[]): string[] {
  return commands.flatMap((command) => [';', ...command.map((word) => word.replace(/;$/, '\\;'))]).slice(1);
}

/** Several commands as one line for tmux's own parser, as in a configuration file. */
export function toScript(commands: TmuxCommand[]): string {
  return commands.map((command) => command.map(quote).join(' ')).join(' ; ');
}

function quote(word: string): string {
  if (/^[\w@/.-]+$/.test(word)) return word;
  if (!/['\n]/.test(word)) return `'${word}'`;
  return `"${word.replace(/["$\\~]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/** Text that comes through the expansion of formats unchanged. tmux already leaves the `#`s before a `[` alone. */
export function literal(text: string): string {
  return text.replace(/#(?!#*\[)/g, '##');
}

/** Chooses inside tmux, so that nothing can change between the check and the act. */
export function when(condition: string, then: TmuxCommand[], otherwise: TmuxCommand[] = []): TmuxCommand {
  return ['if-shell', '-F', condition, ...[then, otherwise].filter((branch) => branch.length > 0).map(toScript)];
}

/** A condition that each variable has its value, which must be a plain word. */
export function allEqual(values: Record<string, string>): string {
  return `#{==:${Object.keys(values)
    .map((name) => `#{${name}}`)
    .join('/')},${Object.values(values).join('/')}}`;
}

/** A format that prints these variables on one line, for `readFields`. */
export function fieldFormat(names: readonly string[]): string {
  return names.map((name) => `#{${name}}`).join('\t');
}

export function readFields<Name extends string>(names: readonly Name[], line: string): Record<Name, string> {
  const values = line.split('\t');
  return Object.fromEntries(names.map((name, index) => [name, values[index] ?? ''])) as Record<Name, string>;
}
