// The command line, by way of oclif.
import { readFileSync } from 'node:fs';
import { Config, Errors, run, settings, type Interfaces } from '@oclif/core';
import { Output, wantsJson } from '../cli/output.js';
import { fenceHarnessArgv, shieldText } from '../cli/shield.js';
import { COMMANDS } from '../commands/index.js';
import { Launch } from '../commands/launch.js';
import { distPath } from '../protocol/build.js';
import { NexusError, toNexusError } from '../protocol/errors.js';
import { didYouMean } from '../system/suggest.js';

export { COMMANDS };

export function main(typed: string[]): void {
  const argv = shieldText(
    typed[0] === 'launch' ? ['launch', ...fenceHarnessArgv(typed.slice(1), launchFlagTakesValue)] : typed,
  );
  settings.enableAutoTranspile = false;
  // Left to find this by itself, oclif reads it twice.
  const pjson = JSON.parse(readFileSync(distPath('../package.json'), 'utf8')) as Interfaces.PJSON;
  Config.load({ root: distPath('..'), pjson, userPlugins: false, devPlugins: false })
    .then((config) => run(argv, config))
    .catch((error: unknown) => new Output(wantsJson(argv)).fail(explain(error, argv)));
}

function launchFlagTakesValue(flag: string): boolean {
  return Object.entries(Launch.flags).some(([name, { type }]) => flag === `--${name}` && type === 'option');
}

/** Puts oclif's complaints in our own form: the cause, then the next step. */
function explain(error: unknown, argv: string[]): NexusError {
  if (!(error instanceof Errors.CLIError)) return toNexusError(error);
  const names = Object.entries(COMMANDS)
    .flatMap(([id, { aliases }]) => [id, ...aliases])
    .map((id) => id.replaceAll(':', ' '));
  const command = names.find((name) => `${argv.join(' ')} `.startsWith(`${name} `));
  if (command) {
    const cause = error.message.replace(/\s*See more help with --help$/, '').replace(/(?<![.\s])$/, '.');
    return new NexusError('bad_usage', `${cause}\nSee "nexus ${command} --help".`);
  }
  const words = argv.filter((word) => !word.startsWith('-') && word !== 'help');
  const depth = names.find((name) => name.startsWith(`${words[0]} `))?.split(' ').length ?? 1;
  const unknown = words.slice(0, depth).join(' ') || (argv[0] ?? '');
  const hint = didYouMean(unknown, [...names, ...names.map((name) => name.split(' ')[0] ?? name)]);
  return new NexusError(
    'bad_usage',
    `There is no command ${JSON.stringify(unknown)}.${hint} "nexus --help" lists them.`,
  );
}
