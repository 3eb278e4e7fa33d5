import { expect, test } from 'vitest';
import { shareArgs, withProfileArgs } from '../../src/harnesses/profiles/argv.js';
import { builtInHarness } from '../../src/harnesses/registry.js';

const codex = builtInHarness('codex')!;
const words = (text: string) => text.split(' ').filter(Boolean);

test.each([
  [undefined, '--model a', '', '--model a'],
  ['/opt/beta/codex', '-c x=1', '', '-c x=1'],
  [
    'bwrap',
    '--bind /a/codex /a/codex codex --add-dir /b/codex',
    '--bind /a/codex /a/codex codex',
    '--add-dir /b/codex',
  ],
  ['bwrap', '--bind /a/codex /a/codex /bin/codex -m a', '--bind /a/codex /a/codex /bin/codex', '-m a'],
  ['npx', '-y @openai/codex@1', '-y @openai/codex@1', ''],
  ['./mine.sh', '-s work --model=a --yolo', '-s work', '--model=a --yolo'],
])('of %s with "%s", the wrapper gets "%s" and the harness "%s"', (program, args, wrapper, harness) => {
  const shared = shareArgs(codex, { program, args: words(args), env: {} });
  expect(shared).toEqual({ wrapper: words(wrapper), harness: words(harness) });
});

test('harness_args leaves nothing to be worked out', () => {
  const args = words('launch codex --model a --');
  const shared = shareArgs(codex, { program: 'runner', args, harness_args: ['--yolo'], env: {} });
  expect(shared).toEqual({ wrapper: args, harness: ['--yolo'] });
});

test.each([
  ['', '-m a -c x=1'],
  ['--model=b -c x=2', '-c x=1 --model=b -c x=2'],
  ['resume id --yolo', 'resume id -m a -c x=1 --yolo'],
  ['-- -m', '-m a -c x=1 -- -m'],
])('a launch with "%s" runs with "%s"', (own, whole) => {
  const profile = { ...codex, args: { wrapper: [], harness: words('-m a -c x=1') } };
  expect(withProfileArgs(profile, words(own))).toEqual(words(whole));
});
