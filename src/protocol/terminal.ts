// What passes between an agent's terminal and someone who looks at it.
import * as z from 'zod';

/** A terminal that was never given a size reports zero, and a screen costs memory for each cell. */
function dimension(usual: number): z.ZodType<number> {
  return z
    .int()
    .min(2)
    .transform((cells) => Math.min(cells, 1000))
    .catch(usual);
}

export const Size = z.object({ columns: dimension(80), rows: dimension(24) });
export type Size = z.infer<typeof Size>;

export const ViewerFrame = z.discriminatedUnion('type', [
  /** The first one asks for the screen. */
  z.object({ type: z.literal('size'), size: Size }),
  /** One character to a byte, since mouse reports need not be UTF-8. */
  z.object({ type: z.literal('keys'), bytes: z.string() }),
]);
export type ViewerFrame = z.infer<typeof ViewerFrame>;

const Ending = z.object({ code: z.number().nullable(), signal: z.string().nullable() });
export type Ending = z.infer<typeof Ending>;

export const HostFrame = z.discriminatedUnion('type', [
  /** All that an empty terminal in its usual modes needs, after the lines that have scrolled away. */
  z.object({ type: z.literal('screen'), history: z.string(), text: z.string() }),
  z.object({ type: z.literal('output'), text: z.string() }),
  z.object({ type: z.literal('ended'), ending: Ending }),
]);
export type HostFrame = z.infer<typeof HostFrame>;

/** From the view of a terminal on another machine. `attended` asks whether a person is at that view. */
export const ViewItem = z.discriminatedUnion('type', [...HostFrame.options, z.object({ type: z.literal('attended') })]);
export type ViewItem = z.infer<typeof ViewItem>;

export const ViewInput = z.discriminatedUnion('type', [
  ...ViewerFrame.options,
  /** How long ago a person who has the view before them pressed a key. Null if nobody has. */
  z.object({ type: z.literal('attended'), idleMs: z.number().nullable() }),
]);
export type ViewInput = z.infer<typeof ViewInput>;
