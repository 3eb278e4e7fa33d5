import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitArgv, wordsOf } from '../../../src/harnesses/shared/argv.js';

const grammar = { one: ['-m', '--model'], optional: ['--resume'], many: ['--tools'] };

test('splitting loses, adds and reorders nothing', () => {
  const word = fc.oneof(
    fc.constantFrom('-m', '--model', '--model=x', '-mx', '--resume', '--tools', '--', '-', ''),
    fc.string(),
  );
  const property = fc.property(fc.array(word), (argv) => void expect(wordsOf(splitArgv(argv, grammar))).toEqual(argv));
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('each flag takes the values that the grammar gives it', () => {
  const argv = ['-m', '--odd', '--resume', '--tools', 'a', 'b', '-mx', '--model=y', '-v', 'prompt', '--', '-m'];
  expect(splitArgv(argv, grammar).map(({ flag, values }) => [flag, ...values])).toEqual([
    ...[['-m', '--odd'], ['--resume'], ['--tools', 'a', 'b'], ['-m', 'x'], ['--model', 'y'], ['-v']],
    ...[[null, 'prompt'], [null], [null, '-m']],
  ]);
});
