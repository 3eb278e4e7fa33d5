import * as z from 'zod';

/**
 * An object that keeps the keys it does not know, so that what a later release stored survives being written back.
 * Its type has only the known keys, so that a misspelt one still does not compile.
 */
export function keeping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return z.looseObject(shape);
}
