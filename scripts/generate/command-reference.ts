import type { Command } from '@oclif/core';

/** docs/commands.md, from what oclif knows of each command. */
export function commandReference(commands: Record<string, Command.Cached>): string {
  const own = Object.entries(commands).filter(([id, { aliases }]) => !aliases.includes(id));
  return `# Commands

\`npm run generate\` writes this page from the commands themselves. Every command takes \`--json\` and \`--help\`;
[scripting.md](scripting.md) has the JSON shapes and exit codes.

${own.map(([id, command]) => section(id.replaceAll(':', ' '), command)).join('\n\n')}
`;
}

function section(
  name: string,
  { summary, description, aliases, args, flags, examples = [], usage }: Command.Cached,
): string {
  const words = Object.values(args).map((arg) =>
    arg.required ? arg.name.toUpperCase() : `[${arg.name.toUpperCase()}]`,
  );
  const rows = [
    ...Object.values(args).map((arg) => `| \`${arg.name.toUpperCase()}\` | ${arg.description} |`),
    ...Object.values(flags).flatMap((flag) =>
      flag.hidden || flag.name === 'json' ? [] : `| \`${spelling(flag)}\` | ${meaning(flag)} |`,
    ),
  ];
  return [
    `## nexus ${typeof usage === 'string' ? usage : [name, ...words].join(' ')}`,
    [summary, description, aliases.length > 0 && `Alias: \`${aliases.join('`, `')}\`.`].filter(Boolean).join(' '),
    rows.length > 0 && ['| | |', '|---|---|', ...rows].join('\n'),
    ['```sh', ...examples.map((example) => (typeof example === 'string' ? example : example.command)), '```'].join(
      '\n',
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function spelling(flag: Command.Flag.Cached): string {
  const value = flag.type === 'option' ? ` ${flag.options?.join('\\|') ?? String(flag.helpValue)}` : '';
  return `${flag.char ? `-${flag.char}, ` : ''}--${flag.name}${value}`;
}

function meaning(flag: Command.Flag.Cached): string {
  const usual =
    flag.type === 'option' && flag.default !== undefined
      ? ` Default: ${JSON.stringify(flag.default).replaceAll('"', '')}.`
      : '';
  return `${flag.description}${usual}`;
}
