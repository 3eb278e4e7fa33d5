// The command line, by way of oclif.
import { readFileSync } from 'node:fs';
import { Config, run, settings, type Interfaces } from '@oclif/core';
import { guardProcess, Output, wantsJson } from '../cli/output.js';
import { fenceHarnessArgv, shieldText } from '../cli/protect-argv.js';
import { COMMANDS } from '../commands/index.js';
import { distPath } from '../install/build.js';
import { asksForOverview, Overview } from './overview.js';
import { checkCommandComesFirst, explain } from './usage-errors.js';

export { COMMANDS };

export function main(typed: string[]): void {
  guardProcess();
  // This is quicker than letting Node wind down.
  process.once('beforeExit', () => process.exit());
  const argv = shieldText(inOclifTerms(typed));
  settings.enableAutoTranspile = false;
  // Left to find this by itself, oclif reads it twice.
  const pjson = JSON.parse(readFileSync(distPath('../package.json'), 'utf8')) as Interfaces.PJSON;
  Config.load({ root: distPath('..'), pjson, userPlugins: false, devPlugins: false })
    .then((config) => {
      checkCommandComesFirst(argv);
      if (!asksForOverview(argv)) return run(argv, config);
      const overview = new Overview(config);
      return new Output(false).write(argv.length > 0 ? overview.full() : overview.brief());
    })
    .catch((error: unknown) => new Output(wantsJson(argv)).fail(explain(error, argv)));
}

function inOclifTerms(typed: string[]): string[] {
  const [first, ...rest] = typed;
  if (first === 'help') return [...rest, '--help'];
  if (first === 'version') return ['--version'];
  const command = first === 'launch' || first === 'run' ? first : undefined;
  return command ? [command, ...fenceHarnessArgv(rest, (word) => takesValue(COMMANDS[command].flags, word))] : typed;
}

function takesValue(flags: Record<string, { type: string; char?: string }>, word: string): boolean {
  return Object.entries(flags).some(
    ([name, { type, char }]) => type === 'option' && (word === `--${name}` || word === `-${char}`),
  );
}
