// Vendors change their payloads weekly. A field that no longer fits is dropped, and the rest is still read.
import * as z from 'zod';

export function maybe<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> {
  return schema.optional().catch(undefined);
}

/** The entries that fit. */
export function listOf<T>(entry: z.ZodType<T>): z.ZodType<T[]> {
  const fitting = (entries: unknown[]): T[] => entries.flatMap((each) => entry.safeParse(each).data ?? []);
  return z.array(z.unknown()).transform(fitting).catch([]);
}

export const text = maybe(z.string());
export const amount = z.number().nonnegative().catch(0);
