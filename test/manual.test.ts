import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Interfaces } from '@oclif/core';
import { globSync } from 'glob';
import MarkdownIt from 'markdown-it';
import { parse } from 'shell-quote';
import { expect, test } from 'vitest';
import { REPOSITORY } from './support/world.js';

const read = (file: string): string => readFileSync(join(REPOSITORY, file), 'utf8');
const markdown = new MarkdownIt({ html: true });
const PAGES = new Map(
  globSync(['README.md', 'docs/**/*.md'], { cwd: REPOSITORY }).map((page) => [page, markdown.parse(read(page), {})]),
);
const COMMANDS = Object.values((JSON.parse(read('oclif.manifest.json')) as Interfaces.Manifest).commands);
/** What follows the harness's name in these is the vendor's. */
const PASS_ARGUMENTS_ON = ['launch', 'run'];

function linksOf(page: string): { file: string; anchor?: string }[] {
  return PAGES.get(page)!
    .flatMap((token) => token.children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .map(String)
    .filter((url) => !URL.canParse(url))
    .map((url) => {
      const [path, anchor] = url.split('#');
      return { file: path ? join(dirname(page), path) : page, anchor };
    });
}

/** As GitHub makes them from the headings. */
function anchorsOf(page: string): string[] {
  const tokens = PAGES.get(page) ?? [];
  return tokens
    .filter((_, index) => tokens[index - 1]?.type === 'heading_open')
    .map(({ children }) => children!.map(({ content }) => content).join(''))
    .map((title) => title.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, ''))
    .map((title) => title.replaceAll(' ', '-'));
}

/** The arguments of each `nexus` that a shell block runs, also in a pipe or a substitution. */
function examplesOf(page: string): string[][] {
  return PAGES.get(page)!
    .filter(({ type, info }) => type === 'fence' && ['sh', 'bash', 'zsh', 'fish', 'console'].includes(info))
    .flatMap(({ content }) => content.replaceAll('\\\n', ' ').split('\n'))
    .flatMap((line) => [...line.matchAll(/(?:^\s*|^\$ |[|;&(] *)(?:\w+=\S+ )*nexus ((?:(?!\)"?$).)*)/g)])
    .map(([, rest]) => {
      const words = parse(rest!);
      const end = words.findIndex((word) => typeof word !== 'string');
      return (end < 0 ? words : words.slice(0, end)) as string[];
    });
}

function faultOf(words: string[]): string | undefined {
  if (['--help', '--version'].includes(words[0]!)) return undefined;
  for (let length = words.length; length > 0; length--) {
    const name = words.slice(0, length).join(':');
    const command = COMMANDS.find(({ id, aliases }) => [id, ...aliases].includes(name));
    if (command) return unknownFlagOf(command, words.slice(length));
  }
  return 'no such command';
}

function unknownFlagOf({ id, flags }: (typeof COMMANDS)[number], words: string[]): string | undefined {
  for (let word = words.shift(); word !== undefined && word !== '--'; word = words.shift()) {
    if (!/^-./.test(word)) {
      if (PASS_ARGUMENTS_ON.includes(id)) break;
      continue;
    }
    const [given, value] = word.split('=');
    const flag = Object.values(flags).find((flag) =>
      [`--${flag.name}`, `-${flag.char}`, 'allowNo' in flag && flag.allowNo && `--no-${flag.name}`].includes(given!),
    );
    if (!flag && given !== '--help') return `no flag ${given}`;
    // The value of --worktree is optional, so it counts only after "=".
    if (flag?.type === 'option' && value === undefined && given !== '--worktree') words.shift();
  }
  return undefined;
}

test('every relative link leads to a file, and to a heading that it has', () => {
  const broken = [...PAGES.keys()].flatMap((page) =>
    linksOf(page)
      .filter(
        ({ file, anchor }) => !existsSync(join(REPOSITORY, file)) || (anchor && !anchorsOf(file).includes(anchor)),
      )
      .map(({ file, anchor }) => `${page}: ${file}${anchor ? `#${anchor}` : ''}`),
  );
  expect(broken).toEqual([]);
});

test('every page can be reached from the README', () => {
  const reached = new Set(['README.md']);
  for (const page of reached) for (const { file } of linksOf(page)) if (PAGES.has(file)) reached.add(file);
  expect([...PAGES.keys()].filter((page) => !reached.has(page))).toEqual([]);
});

test('every example names a real command and real flags', () => {
  // The reference is generated from the commands, and its synopses are not lines to type.
  const pages = [...PAGES.keys()].filter((page) => page !== 'docs/commands.md');
  const examples = pages.flatMap((page) => examplesOf(page).map((words) => ({ page, words, fault: faultOf(words) })));
  expect(examples).not.toEqual([]);
  const wrong = examples.filter(({ fault }) => fault);
  expect(wrong.map(({ page, words, fault }) => `${page}: nexus ${words.join(' ')}: ${fault}`)).toEqual([]);
});

test.each([
  ['dm ada -m --oops --wait', undefined],
  ['task add x --aftr t_1', 'no flag --aftr'],
  ['launch --worktree claude --model opus', undefined],
  ['launch --name ada --model opus claude', 'no flag --model'],
  ['set ada -- --model opus', undefined],
  ['task launch', 'no such command'],
])('the check of examples reads "nexus %s" as the command does', (line, fault) => {
  expect(faultOf(line.split(' '))).toBe(fault);
});
