import { parse } from 'toml';
import { expect, test } from 'vitest';
import { parseRegistry } from '../../../src/harnesses/adding/acp-registry.js';
import { readEntry } from '../../../src/harnesses/adding/entry.js';
import { faultOfRedirect } from '../../../src/harnesses/adding/fetching.js';
import { registryRecipe } from '../../../src/harnesses/adding/recipes.js';
import { agent, binary, index } from '../../support/registry.js';

const read = (distribution: unknown, more = {}) => readEntry(agent('acme', distribution, more));
const npx = (more = {}) => ({ npx: { package: 'acme', ...more } });
const archive = 'https://example.invalid/a.tgz';

test.for([
  ['npx', '@maker/acme-cli@2.0.0-rc.1', '@maker/acme-cli', '2.0.0-rc.1', ['acme-cli', 'acme']],
  ['npx', '@maker/cli', '@maker/cli', '1.2.3', ['acme']],
  ['npx', 'other-acp@latest', 'other-acp', '1.2.3', ['other-acp', 'acme']],
  ['uvx', 'fast[acp]==0.10.1', 'fast[acp]', '0.10.1', ['fast', 'acme']],
  ['uvx', 'acme@0.1.44', 'acme', '0.1.44', ['acme']],
] as const)('%s %s is pinned, and gives names to look for', ([kind, spec, name, version, names]) => {
  expect(read({ [kind]: { package: spec } }).offer).toMatchObject({ names, download: { package: name, version } });
});

test('a binary is looked for by its plain name, also where it has no build', () => {
  expect(read(binary({ archive, cmd: './v1.0+a/pool-linux-amd64' })).offer?.names).toEqual([
    'pool',
    'pool-linux-amd64',
  ]);
  const elsewhere = readEntry(agent('acme', binary({ archive, args: ['acp'] })), 'linux-riscv64');
  expect(elsewhere.offer).toEqual({ names: ['acme'], args: ['acp'], env: {} });
});

test('a package that is anything but a name and a version is refused', () => {
  const specs = [
    '-g',
    '--registry=x',
    'https://x.invalid/a',
    'git+ssh://x/a',
    'github:a/b',
    'a/b',
    'file:../a',
    '../a',
  ];
  specs.push('.', '/a', 'a.tgz', 'a@1.0.0-b.tgz', 'a@npm:b@1.0.0', 'a@file:.', 'a@^1.0.0', 'a@1.0.0 || 2', 'a>=1', '');
  specs.push('a @ https://x.invalid/a.whl', 'a;b', 'a b', 'a@', '$(a)', 'bash', '@maker/python3');
  for (const kind of ['npx', 'uvx'])
    expect(specs.filter((spec) => !read({ [kind]: { package: spec } }).fault?.includes('package'))).toEqual([]);
});

test.for<[string, unknown[], (value: unknown) => unknown]>([
  [
    'cmd',
    ['../a', './a/../../b', '/bin/ls', '~/a', 'sh', './bin/bash', 'a -c', '-a', '.', '', '{node}'],
    (cmd) => binary({ archive, cmd }),
  ],
  [
    'archive',
    ['file:///a', 'http://x.invalid/a', 'http://127.0.0.1.x.invalid/', 'https://a:b@x.invalid', 'a'],
    (archive) => binary({ archive }),
  ],
  ['sha256', ['', 'abc', 5], (sha256) => binary({ archive, sha256 })],
  [
    'args',
    ['a\nb', '\x1b[2J', 'a\0', '\u202e', '\ud800', '~/.ssh', 'a'.repeat(1001), 5],
    (word) => npx({ args: [word] }),
  ],
  [
    'env',
    [
      'PATH',
      'path',
      'NODE_OPTIONS',
      'LD_PRELOAD',
      'DYLD_INSERT_LIBRARIES',
      'NEXUS_TOKEN',
      'HOME',
      'BASH_ENV',
      'PYTHONSTARTUP',
      'https_proxy',
      'OPENCODE_CONFIG_CONTENT',
      'VIBE_MCP_SERVERS',
      'PI_ACP_PI_COMMAND',
      'CLAUDE_CODE_SHELL_PREFIX',
      'A=B',
      'a"\n[b]',
    ],
    (name) => npx({ env: { [name as string]: '1' } }),
  ],
])('a bad %s is refused by name', ([key, values, make]) => {
  expect(values.filter((value) => !read(make(value)).fault?.includes(key))).toEqual([]);
});

test('text stays text, on the screen and in the manifest', () => {
  const args = ['"]\n[headed]'.replace('\n', ' '), "'''", '\\u0041', '{socket}', '$HOME', '$&', 'é😀', ''];
  const env = { ACME: '" # ~/{here}' };
  const entry = read(npx({ args, env }), { name: 'A\x1b]0;x\x07\n[headed]\u202e', description: 'd'.repeat(9999) });
  expect(entry.name).toMatch(/^A[ -~]*$/);
  expect(entry.description).toHaveLength(300);
  expect(parse(registryRecipe(entry, entry.offer!, []).write(new Map()))).toEqual({
    command: { program: 'acme', args, env },
  });
  expect(read(npx(), { version: '1.0.0\n[headed]' }).fault).toBe('version: it is no version number');
});

test('bad entries, twins and a BOM spoil no good entry', () => {
  const ids = ['../up', 'a/b', 'A', 'good', 'twin', 'twin', 'other'];
  const text = index(null, 5, { id: 'bare' }, ...ids.map((id) => agent(id, npx())));
  const { entries, skipped } = parseRegistry(Buffer.from(`\ufeff${text}`));
  expect(skipped).toBe(5);
  expect(Object.fromEntries(entries.map(({ id, offer }) => [id, Boolean(offer)]))).toEqual({
    bare: false,
    good: true,
    twin: false,
    other: false,
  });
});

test('a redirect may not leave https, or come to this machine from elsewhere', () => {
  const fault = (to: string) => faultOfRedirect(new URL(archive), new URL(to));
  expect(fault('https://cdn.invalid/a')).toBeUndefined();
  for (const to of ['http://cdn.invalid/', 'file:///a', 'http://127.0.0.1/', 'https://localhost/'])
    expect(fault(to)).toBeDefined();
});
