import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Modes } from '../../../src/backends/pty/modes.js';
import { splitUnfinished, withoutQueries } from '../../../src/backends/pty/sequences.js';

const PLAIN = '\x1b[0m';

const SETTINGS = [
  ['a hidden cursor', '\x1b[?25l', '\x1b[?25h'],
  ['the cursor shape', '\x1b[5 q', '\x1b[0 q'],
  ['the cursor colour', '\x1b]12;#ff0000\x07', '\x1b]112\x07'],
  ['bracketed paste', '\x1b[?2004h', '\x1b[?2004l'],
  ['the mouse encoding', '\x1b[?1006h', '\x1b[?1006l'],
  ['modifyOtherKeys', '\x1b[>4;2m', '\x1b[>4;0m'],
  ['kitty keyboard flags', '\x1b[>7u', '\x1b[<1u'],
  ['the keypad', '\x1b=', '\x1b>'],
  ['a scroll region', '\x1b[2;10r', '\x1b7\x1b[r\x1b8'],
  ['the title', '\x1b]0;ada\x1b\\', '\x1b]2;\x07'],
] as const;

function after(...pieces: string[]) {
  const modes = new Modes();
  for (const piece of pieces) modes.track(piece);
  return modes;
}

test.each(SETTINGS)('%s is restored and undone', (_, set, unset) => {
  expect(after(`text${set}text`).restore('')).toBe(set);
  expect(after(set).undo()).toBe(unset + PLAIN);
  expect(after(set, unset).undo()).toBe(PLAIN);
});

test('text, colours, movement and queries change no mode', () => {
  const modes = after('text\x1b[4m\x1b[2;3H\x1b[?u\x1b[u\x1b[>0q\x1b]11;?\x07\x1b[?2026$p');
  expect([modes.restore(''), modes.undo()]).toEqual(['', PLAIN]);
});

test('modes come back in the order of their last change', () => {
  expect(after('\x1b[?1003;1000;1006h\x1b[?1003h').restore('')).toBe('\x1b[?1000h\x1b[?1006h\x1b[?1003h');
});

test('each screen has keyboard flags of its own', () => {
  const modes = after('\x1b[>1u\x1b[?1049h\x1b[>3u\x1b[>5u');
  expect(modes.restore('<drawing>')).toBe('\x1b[>1u<drawing>\x1b[>3u\x1b[>5u');
  expect(modes.undo()).toBe(`\x1b[<2u\x1b[?1049l\x1b[<1u${PLAIN}`);
});

test('keyboard flags can be set, added and removed in place', () => {
  expect(after('\x1b[=5u\x1b[=2;2u\x1b[=1;3u').restore('')).toBe('\x1b[>6u');
  expect(after('\x1b[>1u\x1b[<9u').restore('')).toBe('');
});

test('a full reset forgets everything', () => {
  expect(after('\x1b[?1049h\x1b[>1u\x1b[?25l\x1bc').undo()).toBe(PLAIN);
});

test('what is kept does not grow with the output', () => {
  const output = Array.from({ length: 5000 }, (_, index) => `\x1b[>1u\x1b]2;${index}\x07\x1b[?${index + 3000}h`);
  expect(after(...output).restore('').length).toBeLessThan(100);
});

test('queries are taken out, and nothing else', () => {
  const queries = ['\x1b[c', '\x1b[>0c', '\x1b[6n', '\x1b[?u', '\x1b[?2026$p', '\x1b[>0q', '\x1b]4;1;?\x1b\\'];
  const settings = SETTINGS.map(([, set]) => set).join('');
  expect(withoutQueries(queries.join('') + settings)).toBe(settings);
});

test('an endless sequence is not held back for ever', () => {
  const endless = `\x1b]52;c;${'A'.repeat(10_000)}`;
  expect(splitUnfinished(endless)).toEqual([endless, '']);
});

test('however the reads are split, the same modes are found and the undoing leaves none', () => {
  const sequences = SETTINGS.flatMap(([, set, unset]) => [set, unset]);
  const output = fc.array(fc.constantFrom('text', '\x1b[?1049h', '\x1b[?1049l', '\x1b[31m', ...sequences));
  const lengths = fc.infiniteStream(fc.integer({ min: 1, max: 9 }));
  const property = fc.property(output, lengths, (parts, stream) => {
    const modes = new Modes();
    let [unread, held] = [parts.join(''), ''];
    for (const length of stream) {
      if (unread === '') break;
      const [whole, unfinished] = splitUnfinished(held + unread.slice(0, length));
      modes.track(whole);
      [unread, held] = [unread.slice(length), unfinished];
    }
    expect(modes.restore('|')).toBe(after(...parts).restore('|'));
    expect(after(...parts, modes.undo()).undo()).toBe(PLAIN);
  });
  fc.assert(property, { seed: 20_260_101, numRuns: 1000 });
});
