// Reads the index of the ACP registry. One bad entry spoils no other.
import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import untildify from 'untildify';
import * as z from 'zod';
import { DOWNLOAD_LIMITS } from '../../protocol/adding.js';
import { codeOf, messageOf, NexusError } from '../../protocol/errors.js';
import { HARNESS_ID } from '../../protocol/manifest.js';
import { decodeUtf8 } from '../../system/decode.js';
import { parseJson } from '../../system/json.js';
import { oneLine } from '../../text/strings.js';
import { readEntry, type Entry } from './entry.js';
import { fetchInto, tooLarge } from './fetching.js';

export const ACP_REGISTRY = 'https://cdn.agentclientprotocol.com/registry/v1/latest/registry.json';

export interface Registry {
  entries: Entry[];
  /** How many have no id that could name a harness. */
  skipped: number;
}

const index = z.object({ agents: z.array(z.unknown()).max(5000) });
const withId = z.looseObject({ id: z.string().regex(HARNESS_ID) });

export async function readRegistry(location: string, signal?: AbortSignal): Promise<Registry> {
  try {
    return parseRegistry(await load(location, signal));
  } catch (error) {
    signal?.throwIfAborted();
    const why = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new NexusError(
      isUrl(location) ? 'unreachable' : 'bad_file',
      oneLine(`Cannot read the registry ${location}: ${why}. --registry takes another URL, or a file.`),
    );
  }
}

export function parseRegistry(bytes: Uint8Array): Registry {
  const text = decodeUtf8(bytes);
  if (text === undefined) throw new Error('it is not UTF-8 text');
  const json = parseJson(text);
  if (json === undefined) throw new Error('it is not JSON');
  const { agents } = index.safeParse(json).data ?? {};
  if (!agents) throw new Error('it has no list of "agents", or one of over 5000');
  const named = agents.flatMap((agent) => withId.safeParse(agent).data ?? []);
  const entries = new Map<string, Entry>();
  for (const agent of named) {
    const entry = readEntry(agent);
    // To pick one would let a late entry pose as an early one, or the reverse.
    const twice = { ...entry, offer: undefined, fault: 'the registry has more than one entry with this id' };
    entries.set(agent.id, entries.has(agent.id) ? twice : entry);
  }
  return { entries: [...entries.values()], skipped: agents.length - named.length };
}

function isUrl(location: string): boolean {
  return /^(?!file:)[a-z][a-z0-9+.-]*:\/\//i.test(location);
}

async function load(location: string, signal?: AbortSignal): Promise<Buffer> {
  const { indexBytes: bytes, indexMs: ms } = DOWNLOAD_LIMITS;
  const pieces: Uint8Array[] = [];
  if (isUrl(location)) await fetchInto(location, { bytes, ms, signal }, (piece) => pieces.push(piece));
  else {
    if (location === '') throw new Error('its name is empty');
    const path = /^file:/i.test(location) ? fileURLToPath(location) : resolve(untildify(location));
    // As a stream, since it may be a pipe, which has no size and may have no end.
    let size = 0;
    for await (const piece of createReadStream(path, { signal }) as AsyncIterable<Buffer>) {
      if ((size += piece.length) > bytes) throw tooLarge(bytes);
      pieces.push(piece);
    }
  }
  return Buffer.concat(pieces);
}
