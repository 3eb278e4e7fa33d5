// One idea has one name, and whatever Nexus tells you to type or to read exists.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Interfaces } from '@oclif/core';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/world.js';

const read = (path: string) => readFileSync(join(REPOSITORY, path), 'utf8');
const commands = Object.values((JSON.parse(read('oclif.manifest.json')) as Interfaces.Manifest).commands);
const sources = readdirSync(join(REPOSITORY, 'src'), { recursive: true, encoding: 'utf8' }).map(
  (path) => `src/${path}`,
);

/** The strings of a source file, with "…" for each value that is filled in. */
function stringsOf(path: string) {
  const found: string[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isStringLiteralLike(node) || ts.isJsxText(node)) found.push(node.text);
    if (ts.isTemplateExpression(node))
      found.push([node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join('…'));
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(path, read(path), ts.ScriptTarget.Latest));
  return found;
}

const strings = sources.filter((path) => /\.tsx?$/.test(path)).flatMap(stringsOf);

const HARNESS_ARGUMENTS = / -- |(?<=^(?:launch|run) .*\b(?:claude|codex|hermes|opencode)) /;

/** Why the words after `nexus` would be refused, if they would. */
function faultOf(line: string) {
  const words = line
    .split(HARNESS_ARGUMENTS)[0]!
    .replace(/"[^"]*"/g, 'TEXT')
    .split(' ');
  if (/^(--help|COMMAND|…)/.test(line)) return undefined;
  const start = `${words.join(':')}:`;
  const [command] = commands
    .filter(({ id, aliases }) => [id, ...aliases].some((name) => start.replace('…', ':').startsWith(`${name}:`)))
    .sort((one, other) => other.id.length - one.id.length);
  if (commands.some(({ id }) => id.startsWith(start.replace(/--help:$/, '')) && line.endsWith('--help')))
    return undefined;
  if (!command) return `nexus ${line}: no such command`;
  const own = Object.values(command.flags).flatMap((flag) => [
    `--${flag.name}`,
    `-${flag.char}`,
    ...(flag.type === 'boolean' && flag.allowNo ? [`--no-${flag.name}`] : []),
  ]);
  const given = words.flatMap((word) => /^--?[a-z][a-z-]*/.exec(word) ?? []);
  const unknown = given.find((flag) => ![...own, '--help'].includes(flag));
  return unknown && `nexus ${line}: no flag ${unknown}`;
}

test('each hint names a command and flags that exist', () => {
  const hints = strings.flatMap((text) =>
    [...text.matchAll(/(?:["“`]|^|: )nexus ([^"”`\n(),]+)/g)].map(([, line]) => line!),
  );
  expect(hints.length).toBeGreaterThan(200);
  expect(hints.flatMap((line) => faultOf(line.trim().replace(/\.$/, '')) ?? [])).toEqual([]);
});

test('each example names a command and flags that exist', () => {
  const examples = commands.flatMap(({ examples = [] }) => examples as string[]);
  expect(examples.flatMap((example) => faultOf(/nexus ([^)]*)/.exec(example)![1]!) ?? [])).toEqual([]);
});

test('a flag has the same short form and takes a value, or none, in every command', () => {
  const flags = commands.flatMap((command) => Object.values(command.flags));
  const shapes = [...new Set(flags.map(({ name, type, char }) => `${name} ${type} ${char}`))];
  const names = shapes.map((shape) => shape.split(' ')[0]);
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
  const letters = shapes.map((shape) => shape.split(' ')[2]).filter((char) => char !== 'undefined');
  expect(letters).toEqual([...new Set(letters)]);
  const unnamed = flags.filter((flag) => flag.type === 'option' && !flag.hidden && !flag.helpValue && !flag.options);
  expect(unnamed).toEqual([]);
});

test.each([
  ['fix', /\b[Mm]end(s|ed)?\b/],
  ['setup', /\b[Ss]et-up\b/],
  ['harness', /\bvendors?\b/],
  ['provider limit', /provider's limit/],
  ['Nexus process', /Nexus host|[Tt]he host of/],
  ['connect', /\b[Dd]ial(s|led|ling|ler)?\b/],
  ['failed check, or passed', /\b(red|green) (check|task)/],
  ['a word of the manual', /\b(seat|lane|heir|posting|handover|courier|primer)s?\b/],
  ['British spelling', /\b(canceled|canceling|behavior|unrecognized|initializ)/],
])('sentences say "%s"', (_, other) => {
  expect(strings.filter((text) => /\w+ \w+ \w+/.test(text) && other.test(text))).toEqual([]);
});

test('a page of the manual is named by its path in the install, and exists', () => {
  const shipped = [...strings, ...sources.filter((path) => path.endsWith('.toml')).map(read)];
  expect(shipped.filter((text) => /(?<![\w/])docs\/[\w/-]+\.md/.test(text))).toEqual([]);

  const calls = sources
    .filter((path) => path.endsWith('.ts'))
    .flatMap((path) => [...read(path).matchAll(/manualPath\('(.+?)'\)/g)]);
  expect(calls.length).toBeGreaterThan(0);
  expect(calls.map(([, page]) => page!).filter((page) => !existsSync(join(REPOSITORY, 'docs', page)))).toEqual([]);
  expect((JSON.parse(read('package.json')) as { files: string[] }).files).toContain('docs');
});
