import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseJson } from '../../system/json.js';
import { transcriptRow } from './payloads.js';

/** A transcript stays under the directory where its conversation began, wherever it is resumed. */
export function findTranscript(config: string, id: string): string | undefined {
  const projects = join(config, 'projects');
  if (!existsSync(projects)) return undefined;
  return readdirSync(projects)
    .map((project) => join(projects, project, `${id}.jsonl`))
    .find((path) => existsSync(path));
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
