import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasSuspendKey, NEW_SCAN, releaseKeys, scanKeys } from '../../../src/backends/pty/keys.js';

const DETACH_KEYS = {
  plain: '\x1d',
  modifyOtherKeys: '\x1b[27;5;93~',
  kitty: '\x1b[93;5u',
  'kitty, as a press': '\x1b[93;5:1u',
  'kitty, as a repeat': '\x1b[93;5:2u',
  'kitty, with the shifted key': '\x1b[93:125;5u',
  'kitty, on a Cyrillic layout': '\x1b[1098::93;5u',
  'kitty, with text': '\x1b[93;5;93u',
  'kitty, under Caps Lock': '\x1b[93;69u',
  'kitty, under Num Lock': '\x1b[93;133u',
  'kitty, under both locks': '\x1b[93;197u',
};

const OTHER_KEYS = {
  ']': ']',
  Esc: '\x1b',
  Up: '\x1b[A',
  'Ctrl-C': '\x03',
  'a letter of two bytes': '\xc3\xa9',
  'a mouse report': '\x1b[<0;93;5M',
  'a kitty ]': '\x1b[93u',
  'a release of Ctrl-]': '\x1b[93;5:3u',
  'Alt-]': '\x1b[93;3u',
  'Ctrl-Shift-]': '\x1b[27;6;93~',
  'Ctrl-+ on a German layout': '\x1b[43::93;5u',
  'a longer code': '\x1b[193;5u',
};

const paste = (text: string) => `\x1b[200~${text}\x1b[201~`;

/** Feeds reads to the scanner. After a slow read, the wait for the rest of a key has run out. */
function feed(reads: { bytes: string; slow?: boolean }[]) {
  let scan = NEW_SCAN;
  let passed = '';
  for (const [index, { bytes, slow }] of reads.entries()) {
    const scanned = scanKeys(scan, bytes);
    passed += scanned.bytes;
    if (scanned.detach) return { passed, detached: true };
    scan = scanned.scan;
    if (!slow && index < reads.length - 1) continue;
    const released = releaseKeys(scan);
    passed += released.bytes;
    scan = released.scan;
  }
  return { passed, detached: false };
}

test.each(Object.entries(DETACH_KEYS))('Ctrl-] detaches: %s', (_, key) => {
  expect(feed([{ bytes: `before${key}after` }])).toEqual({ passed: 'before', detached: true });
});

test.each(Object.entries(OTHER_KEYS))('%s goes to the agent', (_, key) => {
  expect(feed([{ bytes: key }])).toEqual({ passed: key, detached: false });
});

test('only what may begin a key is held back', () => {
  expect(scanKeys(NEW_SCAN, 'a\x1b[93;').bytes).toBe('a');
  expect(scanKeys(NEW_SCAN, 'a\x1b[A').bytes).toBe('a\x1b[A');
  expect(scanKeys(NEW_SCAN, `\x1b[${'1'.repeat(40)}`).scan.tail).toBe('');
});

test('Ctrl-Z is recognised in each encoding', () => {
  expect(['a\x1a', '\x1b[27;5;122~', '\x1b[122;5u'].map(hasSuspendKey)).toEqual([true, true, true]);
  expect(['z', '\x1d', '\x1b[122;5:3u'].map(hasSuspendKey)).toEqual([false, false, false]);
});

describe('however the reads are split', () => {
  const settings = { seed: 20_260_101, numRuns: 1000 };
  const detachKey = fc.constantFrom(...Object.values(DETACH_KEYS));
  const otherKey = fc.constantFrom(...Object.values(OTHER_KEYS));
  const pasted = fc.array(fc.oneof(detachKey, otherKey)).map((keys) => paste(keys.join('')));
  const typing = fc.array(fc.oneof(otherKey, pasted)).map((keys) => keys.join(''));
  const cuts = (slow: fc.Arbitrary<boolean>) =>
    fc.infiniteStream(fc.record({ length: fc.integer({ min: 1, max: 12 }), slow }));

  function split(input: string, stream: Iterable<{ length: number; slow: boolean }>) {
    const reads = [];
    for (const { length, slow } of stream) {
      if (input === '') break;
      reads.push({ bytes: input.slice(0, length), slow });
      input = input.slice(length);
    }
    return reads;
  }

  test('typing and pastes arrive unchanged, and never detach', () => {
    const property = fc.property(typing, cuts(fc.boolean()), (input, stream) => {
      expect(feed(split(input, stream))).toEqual({ passed: input, detached: false });
    });
    fc.assert(property, settings);
  });

  test('the agent gets all before Ctrl-] and no part of it', () => {
    const property = fc.property(typing, detachKey, typing, cuts(fc.constant(false)), (before, key, after, stream) => {
      expect(feed(split(before + key + after, stream))).toEqual({ passed: before, detached: true });
    });
    fc.assert(property, settings);
  });

  test('Ctrl-] detaches even over a link that pauses inside it', () => {
    const property = fc.property(typing, detachKey, cuts(fc.boolean()), (before, key, stream) => {
      expect(feed(split(before + key, stream)).detached).toBe(true);
    });
    fc.assert(property, settings);
  });
});
