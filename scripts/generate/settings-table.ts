import * as z from 'zod';
import { settings } from '../../src/protocol/settings.js';

type Schema = z.core.JSONSchema.JSONSchema;

/** Each setting with its type, default and description. */
export function settingsTable(): string {
  return ['| Key | Type | Default | Meaning |', '|---|---|---|---|', ...rows(z.toJSONSchema(settings), '')].join('\n');
}

function rows({ properties = {} }: Schema, prefix: string): string[] {
  return Object.entries(properties as Record<string, Schema>).flatMap(([key, schema]) => {
    if (schema.type === 'object') return rows(schema, `${key}.`);
    const type = (schema.anyOf ?? [schema]).map(typeOf).join(', or a ');
    return `| \`${prefix}${key}\` | ${type} | \`${JSON.stringify(schema.default)}\` | ${schema.description} |`;
  });
}

function typeOf(schema: Schema): string {
  return schema.enum?.map((option) => `\`${option}\``).join(', ') ?? String(schema.type);
}
