import { expect, test } from 'vitest';
import { installCopy } from '../support/install-copy.js';
import { worldWith } from '../support/stand-in/install.js';
import { NEXUS_BIN } from '../support/world.js';

const USES = [
  ['members'],
  ['ls', '--json'],
  ['members', '--project=none'],
  ['dm', 'ada', '-m', 'hello', '--wait', '--key', 'one'],
  ['send', '--json', 'ada', 'hello', '--key=one', '--timing', 'steer'],
  ['dm', 'ada', '--stdin', '--key', 'one'],
  ['dm', 'adda', 'hello', '--json'],
  ['dm', 'ada', 'hello', '--timeout', 'soon'],
  ['dm', 'ada'],
];

test('the short path and oclif give the same output, and only what is unusual goes to oclif', async () => {
  const world = await worldWith('ada');
  const run = async (bin: string, args: string[]) => {
    const { exitCode, stdout, stderr } = await world.run(process.execPath, [bin, ...args], { input: 'hello' });
    return { args, exitCode, stdout, stderr };
  };
  const { patch } = installCopy(world);
  patch('fast.cjs', 'function tryRun(', 'function tryRun(){return false}function unused(');
  for (const args of USES) expect(await run(world.nexusBin, args)).toEqual(await run(NEXUS_BIN, args));

  patch('fast.cjs', 'function tryRun(){return false}function unused(', 'function tryRun(');
  patch('cli.cjs', 'function main(', 'function main(){process.exit(99)}function unused(');
  for (const args of USES) expect(await run(world.nexusBin, args)).not.toMatchObject({ exitCode: 99 });
  for (const args of [
    ['dm', '--help'],
    ['dm'],
    ['dm', 'ada', 'a', 'b'],
    ['dm', 'ada', 'a', '--timing', 'x'],
    ['ls', '--role=a', '--role=b'],
  ]) {
    expect(await run(world.nexusBin, args)).toMatchObject({ exitCode: 99 });
  }
});
