import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { dial } from '../../src/daemon/machines/dial/dial.js';
import * as pipes from '../../src/daemon/machines/dial/pipes.js';
import { scratchDirectory } from '../support/scratch.js';

test('a command that has failed before it is written to still gives its cause', async () => {
  const home = scratchDirectory();
  const [said, env] = [join(home, 'said'), { PATH: process.env.PATH! }];
  const script = 'exec <&-; echo "ssh: Could not resolve hostname box" >&2; touch "$0"';
  const { runUnattended } = pipes;
  vi.spyOn(pipes, 'runUnattended').mockImplementation(async (...args) => {
    const pipe = await runUnattended(...args);
    // As on a busy machine, the daemon reads nothing meanwhile.
    execFileSync('sh', ['-c', 'until test -e "$0"; do :; done', said]);
    return pipe;
  });

  const route = { destination: null, command: ['sh', '-c', script, said], found: null };
  const dialling = dial('box', route, { home, env, signal: new AbortController().signal });

  await expect(dialling).rejects.toMatchObject({ fault: 'unknown_destination' });
});
