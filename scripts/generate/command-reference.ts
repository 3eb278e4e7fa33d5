import type { Command } from '@oclif/core';

const MOST_REPEATED = 4;

/** docs/commands.md, from what oclif knows of each command. */
export function commandReference(commands: Record<string, Command.Cached>): string {
  const own = Object.entries(commands).filter(([id, { aliases }]) => !aliases.includes(id));
  return `# Commands

\`npm run generate\` writes this page from the commands themselves. Every command takes \`--json\` and \`--help\`;
[scripting.md](scripting.md) has the JSON shapes and exit codes.

${own.map(([id, command]) => section(id.replaceAll(':', ' '), command, id === 'launch' ? {} : commands.launch?.flags)).join('\n\n')}
`;
}

function section(
  name: string,
  { summary, description, aliases, args, flags, examples = [], usage }: Command.Cached,
  launchFlags: Command.Cached['flags'] = {},
): string {
  const shown = Object.values(flags).filter((flag) => !flag.hidden && flag.name !== 'json');
  // Those that `launch` explains are only named. Its defaults hold only for a new agent.
  const alike = shown.filter((flag) => launchFlags[flag.name]?.description?.startsWith(flag.description ?? ''));
  const shared = alike.length > MOST_REPEATED ? alike : [];
  const words = Object.values(args).map((arg) =>
    arg.required ? arg.name.toUpperCase() : `[${arg.name.toUpperCase()}]`,
  );
  const rows = [
    ...Object.values(args).map((arg) => `| \`${arg.name.toUpperCase()}\` | ${arg.description} |`),
    ...shown.flatMap((flag) => (shared.includes(flag) ? [] : `| \`${spelling(flag)}\` | ${meaning(flag)} |`)),
  ];
  return [
    `## nexus ${typeof usage === 'string' ? usage : [name, ...words].join(' ')}`,
    [summary, description, aliases.length > 0 && `Alias: \`${aliases.join('`, `')}\`.`].filter(Boolean).join(' '),
    rows.length > 0 && ['| | |', '|---|---|', ...rows].join('\n'),
    shared.length > 0 &&
      `It also takes these flags of \`launch\`: ${shared.map(({ name }) => `\`--${name}\``).join(', ')}.`,
    ['```sh', ...examples.map((example) => (typeof example === 'string' ? example : example.command)), '```'].join(
      '\n',
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function spelling(flag: Command.Flag.Cached): string {
  const value =
    flag.type === 'option' ? ` ${(flag.options?.join('|') ?? String(flag.helpValue)).replaceAll('|', '\\|')}` : '';
  const no = flag.type === 'boolean' && flag.allowNo ? '[no-]' : '';
  return `${flag.char ? `-${flag.char}, ` : ''}--${no}${flag.name}${value}`;
}

function meaning(flag: Command.Flag.Cached): string {
  const usual =
    flag.type === 'option' && flag.default !== undefined
      ? ` Default: ${JSON.stringify(flag.default).replaceAll('"', '')}.`
      : '';
  return `${flag.description}${usual}`;
}
