import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LowSync, type SyncAdapter } from 'lowdb';
import { makePrivateDirectory, paths } from '../install/home.js';
import { descriptor, type Descriptor } from '../protocol/stored.js';
import { parseJson } from '../system/json.js';
import { damagedPath } from './damaged.js';
import { replaceFile, syncDirectory } from './durable.js';
import { refuseNewerFormat } from './format.js';

/** lowdb's own adapters neither sync, nor keep a file private, nor check what they read. */
class DurableAdapter implements SyncAdapter<Descriptor> {
  constructor(private readonly path: string) {}

  /** Null for a damaged file. */
  read(): Descriptor | null {
    const content = parseJson(readFileSync(this.path, 'utf8'));
    refuseNewerFormat(content, this.path);
    return descriptor.safeParse(content).data ?? null;
  }

  write(data: Descriptor): void {
    const isNew = !existsSync(this.path);
    makePrivateDirectory(dirname(this.path));
    replaceFile(this.path, [`${JSON.stringify(data, null, 2)}\n`]);
    if (isNew) syncDirectory(dirname(dirname(this.path)));
  }
}

/** One agent's descriptor. A new one reaches the disk with its first `save`. */
export class DescriptorFile {
  readonly #db: LowSync<Descriptor>;

  constructor(
    private readonly home: string,
    data: Descriptor,
  ) {
    this.#db = new LowSync(new DurableAdapter(descriptorPath(home, data.sessionId)), data);
  }

  get data(): Readonly<Descriptor> {
    return this.#db.data;
  }

  /** If the write fails, nothing changes in memory either. */
  save(change: Partial<Descriptor>): void {
    const before = this.#db.data;
    this.#db.data = { ...before, ...change };
    try {
      this.#db.write();
    } catch (error) {
      this.#db.data = before;
      throw error;
    }
  }

  /** Deletes the agent's whole directory, the descriptor first. */
  remove(): void {
    rmSync(descriptorPath(this.home, this.data.sessionId), { force: true });
    rmSync(paths.agent(this.home, this.data.sessionId), { recursive: true, force: true });
  }
}

/** Every stored agent, oldest first, and the session ids of those whose descriptor is damaged. It changes nothing. */
export function readDescriptors(home: string): { files: DescriptorFile[]; damaged: string[] } {
  const directory = paths.agents(home);
  const sessionIds = (existsSync(directory) ? readdirSync(directory) : []).filter((id) =>
    existsSync(descriptorPath(home, id)),
  );
  const files: DescriptorFile[] = [];
  const damaged: string[] = [];
  for (const sessionId of sessionIds) {
    const data = new DurableAdapter(descriptorPath(home, sessionId)).read();
    if (data?.sessionId === sessionId) files.push(new DescriptorFile(home, data));
    else damaged.push(sessionId);
  }
  return { files: files.sort((a, b) => Date.parse(a.data.createdAt) - Date.parse(b.data.createdAt)), damaged };
}

/** One agent of any home, as far as it can be read. */
export function peekDescriptor(home: string, sessionId: string): Descriptor | undefined {
  const path = descriptorPath(home, sessionId);
  return existsSync(path) ? descriptor.safeParse(parseJson(readFileSync(path, 'utf8'))).data : undefined;
}

export function setDescriptorAside(home: string, sessionId: string): void {
  renameSync(descriptorPath(home, sessionId), damagedPath(home, `${sessionId}-descriptor.json`));
}

function descriptorPath(home: string, sessionId: string): string {
  return join(paths.agent(home, sessionId), 'descriptor.json');
}
