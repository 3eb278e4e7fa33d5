// The command line, by way of oclif.
import { readFileSync } from 'node:fs';
import { Config, run, settings, type Interfaces } from '@oclif/core';
import { guardProcess, Output, wantsJson } from '../cli/output.js';
import { fenceHarnessArgv, shieldText } from '../cli/protect-argv.js';
import { COMMANDS } from '../commands/index.js';
import { Launch } from '../commands/launch.js';
import { distPath } from '../install/build.js';
import { checkCommandComesFirst, explain } from './usage-errors.js';

export { COMMANDS };

export function main(typed: string[]): void {
  guardProcess();
  const argv = shieldText(inOclifTerms(typed));
  settings.enableAutoTranspile = false;
  // Left to find this by itself, oclif reads it twice.
  const pjson = JSON.parse(readFileSync(distPath('../package.json'), 'utf8')) as Interfaces.PJSON;
  Config.load({ root: distPath('..'), pjson, userPlugins: false, devPlugins: false })
    .then((config) => {
      checkCommandComesFirst(argv);
      return run(argv, config);
    })
    .catch((error: unknown) => new Output(wantsJson(argv)).fail(explain(error, argv)));
}

function inOclifTerms(typed: string[]): string[] {
  const [first, ...rest] = typed;
  if (first === 'help') return [...rest, '--help'];
  if (first === 'version') return ['--version'];
  return first === 'launch' ? [first, ...fenceHarnessArgv(rest, launchFlagTakesValue)] : typed;
}

function launchFlagTakesValue(flag: string): boolean {
  return Object.entries<{ type: string }>(Launch.flags).some(
    ([name, { type }]) => flag === `--${name}` && type === 'option',
  );
}
