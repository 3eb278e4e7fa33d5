import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import { listOf, maybe } from '../shared/lenient.js';

const choices = z.object({
  configOptions: listOf(z.object({ category: z.literal('model'), currentValue: z.string() })),
  // The earlier form of the same.
  models: maybe(z.object({ currentModelId: z.string() })),
});

/** The model that the reply which opens a session names, or an update of its options. */
export function modelIn(said: JsonObject): string | undefined {
  const { configOptions, models } = choices.safeParse(said).data ?? {};
  return configOptions?.[0]?.currentValue ?? models?.currentModelId;
}
