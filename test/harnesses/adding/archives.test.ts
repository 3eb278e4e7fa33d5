import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { unpack } from '../../../src/harnesses/adding/archives.js';
import { tar, tgz, zip, type Member } from '../../support/registry.js';
import { scratchDirectory } from '../../support/scratch.js';

const SCRIPT = '#!/bin/sh\n';

function unpacked(bytes: Buffer) {
  const outer = scratchDirectory();
  const [file, root] = [join(outer, 'archive'), join(outer, 'root')];
  writeFileSync(file, bytes);
  mkdirSync(root);
  return { outer, root, done: unpack(file, root, 'bin/acme', { env: { PATH: process.env.PATH! } }) };
}

const good = [
  { name: './bin/acme', link: '../lib/real' },
  { name: 'lib/real', content: SCRIPT },
];

test.for<[string, () => Buffer]>([
  ['tar', () => tar(...good)],
  ['tar.gz', () => tgz({ name: './', type: '5' }, ...good, { name: 'again', type: '1', link: 'lib/real' })],
  ['tar.bz2', () => execFileSync('bzip2', { input: tar(...good) })],
  ['zip', () => zip(...good)],
  ['bare program', () => Buffer.from(SCRIPT)],
])('a %s is unpacked, and nothing in it is setuid', async ([, make]) => {
  const { root, done } = unpacked(make());
  await done;
  expect(readFileSync(join(root, 'bin/acme'), 'utf8')).toBe(SCRIPT);
  expect(statSync(join(root, 'bin/acme')).mode & 0o7000).toBe(0);
});

describe.for([tgz, zip])('in format %#', (pack) => {
  test.for<[string, Member[], RegExp]>([
    ['a path that climbs', [{ name: 'a/../../out' }], /leads out|invalid relative path/],
    ['a link that climbs', [{ name: 'a', link: '..' }], /leads out/],
    ['an absolute link', [{ name: 'a', link: '/bin' }], /leads out/],
    [
      'links that climb together',
      [
        { name: 'a', link: '.' },
        { name: 'b', link: 'a/..' },
      ],
      /leads out/,
    ],
    ['a file under a link', [{ name: 'a', link: '.' }, { name: 'b', link: 'a/..' }, { name: 'b/out' }], /EEXIST/],
    ['a huge member', [{ name: 'a', size: 2 ** 31 }], /over 64 MiB/],
  ])('%s is refused', async ([, members, why]) => {
    const { outer, done } = unpacked(pack(...members));
    await expect(done).rejects.toThrow(why);
    expect(readdirSync(outer)).toEqual(['archive', 'root']);
  });
});

test.for<[string, () => Buffer, RegExp]>([
  ['an absolute path', () => tgz({ name: join(scratchDirectory(), 'out') }), /leads out/],
  ['a hard link to outside', () => tgz({ name: 'a', type: '1', link: '../archive' }), /leads out/],
  ['a pipe', () => tgz({ name: 'a', type: '6' }), /no file, directory or link/],
  [
    'a zip member that is larger than it says',
    () => zip({ name: 'a', content: 'a'.repeat(9999), size: 1 }),
    /too many/,
  ],
  [
    'endless padding',
    () => Buffer.concat([tgz(...good), ...Array<Buffer>(70).fill(gzipSync(Buffer.alloc(2 ** 20)))]),
    /over 64 MiB/,
  ],
  ['a tar that is cut short', () => tar({ name: 'a', content: 'a'.repeat(9999) }).subarray(0, 2000), /no whole tar/],
  ['a gzip that is cut short', () => tgz(...good).subarray(0, 60), /unexpected end/],
  ['a gzip in a gzip', () => gzipSync(tgz(...good)), /compressed twice/],
  ['a web page', () => Buffer.from('<html>'.repeat(200)), /no whole tar/],
  ['nothing', () => Buffer.alloc(0), /no whole tar/],
])('%s is refused', async ([, make, why]) => {
  await expect(unpacked(make()).done).rejects.toThrow(why);
});
