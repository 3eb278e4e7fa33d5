// The parts of the surface that can be listed without running a command.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Interfaces } from '@oclif/core';
import ts from 'typescript';
import * as z from 'zod';
import { DUTY_TOOLS } from '../../src/protocol/choices.js';
import { manifest } from '../../src/protocol/manifest.js';
import { settings } from '../../src/protocol/settings.js';
import { teamFile } from '../../src/protocol/team.js';
import { REPOSITORY, type World } from '../support/world.js';

export type Lists = Record<string, string[]>;

function oclifCommands() {
  const text = readFileSync(join(REPOSITORY, 'oclif.manifest.json'), 'utf8');
  return Object.values((JSON.parse(text) as Interfaces.Manifest).commands);
}

/** A flag that also takes other values names its fixed ones as `hold|wait|HARNESS`. */
const wordsIn = (helpValue: string | string[] = '') => String(helpValue).match(/[a-z]+(?=\|)/g) ?? [];

export function commands(): Lists {
  const entries = oclifCommands().map(({ id, aliases, args, flags }) => [
    id.replaceAll(':', ' '),
    [
      ...aliases.map((alias) => `alias ${alias}`),
      ...Object.keys(args).map((name, at) => `argument ${at + 1}: ${name}`),
      ...Object.values(flags).flatMap((flag) => [
        `--${flag.name}`,
        ...(flag.type === 'boolean' && flag.allowNo ? [`--no-${flag.name}`] : []),
        ...(flag.char ? [`-${flag.char}`] : []),
        ...(flag.type === 'option' ? (flag.options ?? wordsIn(flag.helpValue)) : []).map(
          (value) => `--${flag.name}=${value}`,
        ),
      ]),
    ],
  ]);
  return Object.fromEntries(entries) as Lists;
}

/** The paths of a JSON Schema's keys, with the values of those that take one of a few. */
function keysOf(schema: unknown, path = ''): string[] {
  const {
    properties = {},
    additionalProperties,
    anyOf = [],
    enum: values = [],
  } = schema as z.core.JSONSchema.BaseSchema;
  const under = (key: string) => (path ? `${path}.${key}` : key);
  return [
    ...anyOf.flatMap((option) => keysOf(option, path)),
    ...values.map((value) => `${path}=${value}`),
    ...Object.entries(properties).flatMap(([key, child]) => [under(key), ...keysOf(child, under(key))]),
    ...(additionalProperties ? keysOf(additionalProperties, under('*')) : []),
  ];
}

export function files(): Lists {
  const keys = (schema: z.ZodType) => keysOf(z.toJSONSchema(schema, { io: 'input' }));
  return { manifest: keys(manifest), 'nexus.toml': keys(teamFile), 'config.toml': keys(settings) };
}

export async function mcpTools({ env: plain, nexusBin }: World): Promise<Lists> {
  const env = { ...plain, NEXUS_DUTIES: Object.keys(DUTY_TOOLS).join() };
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [nexusBin, 'mcp'], env }));
  const { tools } = await client.listTools().finally(() => client.close());
  return Object.fromEntries(tools.map(({ name, inputSchema }) => [name, keysOf(inputSchema)]));
}

/** Each export of the built declarations, with its members or, for a union of strings, its values. */
export function api(): Lists {
  const entry = join(REPOSITORY, 'dist/types/client/index.d.ts');
  const program = ts.createProgram([entry], { module: ts.ModuleKind.NodeNext, strict: true, lib: ['lib.es5.d.ts'] });
  const checker = program.getTypeChecker();
  const membersOf = (type: ts.Type): string[] => {
    if (type.isStringLiteral()) return [type.value];
    if (type.flags & ts.TypeFlags.String || checker.isArrayType(type)) return [];
    if (type.isUnion()) return type.types.flatMap(membersOf);
    return type.getProperties().flatMap(({ name }) => (name.startsWith('#') ? [] : name));
  };
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)!)!);
  return Object.fromEntries(
    exported.map((symbol) => [symbol.name, membersOf(checker.getDeclaredTypeOfSymbol(symbol))]),
  );
}
