import type { CallToolResult, Tool as Listing, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { messageOf } from '../protocol/errors.js';

/** A hint that is left out takes the spec's default, which is the worst case. So each is spelt out. */
const EFFECTS = {
  reads: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  /** A repeat has no further effect. */
  sets: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  adds: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false },
} satisfies Record<string, ToolAnnotations>;

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  title: string;
  description: string;
  effect: keyof typeof EFFECTS;
  input: Shape;
  run: (input: z.output<z.ZodObject<Shape>>, signal: AbortSignal) => Promise<CallToolResult>;
}

export interface Tool {
  listing: Listing;
  /** Bad arguments and failures are results, so that the model reads them. */
  call(input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult>;
}

export function tool<Shape extends z.ZodRawShape>(definition: Definition<Shape>): Tool {
  const { name, title, description, effect, run } = definition;
  const schema = z.object(definition.input);
  return {
    listing: { name, title, description, inputSchema: plainSchema(schema), annotations: { title, ...EFFECTS[effect] } },
    async call(input, signal) {
      const { data, error } = schema.safeParse(withoutNulls(input));
      if (error) return failed(`Invalid arguments for ${name}:\n${z.prettifyError(error)}`);
      return run(data, signal).catch((cause: unknown) => failed(messageOf(cause)));
    },
  };
}

export function said(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}

export function failed(text: string): CallToolResult {
  return { ...said(text), isError: true };
}

/** A provider's strict mode has the model fill in every argument, with null for one that it means to leave out. */
export function withoutNulls(fields: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}

/** Some clients pass a schema on as it is, to providers that refuse keywords outside a small set. */
function plainSchema(schema: z.ZodObject): Listing['inputSchema'] {
  const { properties, required } = z.toJSONSchema(schema, {
    io: 'input',
    override: ({ jsonSchema }) => {
      delete jsonSchema.exclusiveMinimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { type: 'object', properties: properties as Record<string, object>, required };
}
