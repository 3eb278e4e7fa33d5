import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { parseJson } from '../../system/json.js';
import { transcriptRow } from './payloads.js';

const WRITE_MS = 5000;
const CHECK_MS = 100;

/** A transcript stays under the directory where its conversation began, wherever it is resumed. */
export function findTranscript(config: string, id: string): string | undefined {
  const projects = join(config, 'projects');
  if (!existsSync(projects)) return undefined;
  return readdirSync(projects)
    .map((project) => join(projects, project, `${id}.jsonl`))
    .find((path) => existsSync(path));
}

/** The same for a branch, which is written only after its start: its title first, and then its history. */
export async function awaitTranscript(config: string, id: string): Promise<string | undefined> {
  for (let waited = 0, size = 0; waited < WRITE_MS; waited += CHECK_MS) {
    const [path, before] = [findTranscript(config, id), size];
    size = path && (await canResume(config, id)) ? statSync(path).size : 0;
    if (size > 0 && size === before) break;
    await delay(CHECK_MS);
  }
  return findTranscript(config, id);
}

/** Claude exits when told to resume a conversation that holds no message. */
export async function canResume(config: string, id: string): Promise<boolean> {
  const path = findTranscript(config, id);
  if (!path) return false;
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input })) {
      if (transcriptRow.safeParse(parseJson(line)).data?.type === 'user') return true;
    }
    return false;
  } finally {
    input.destroy();
  }
}
