import * as z from 'zod';
import { NexusError } from '../protocol/errors.js';
import { FORMAT } from '../protocol/stored.js';

const versioned = z.object({ format: z.number() });

/** The first line of each of our JSONL files. */
export const HEADER = { format: FORMAT };

/** Throws if a file's content, or its header, comes from a later release. */
export function refuseNewerFormat(value: unknown, path: string): void {
  const format = versioned.safeParse(value).data?.format ?? FORMAT;
  if (format <= FORMAT) return;
  throw new NexusError(
    'newer_format',
    `${path} has format ${format}, and this Nexus reads up to ${FORMAT}. It was left untouched; upgrade Nexus.`,
  );
}
