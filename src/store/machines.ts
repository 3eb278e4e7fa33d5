// `machines/`: who this home is among machines, and a file for each other one.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { makePrivateDirectory, paths } from '../install/home.js';
import { MACHINE_ID, MACHINE_NAME } from '../protocol/address.js';
import { newId } from '../protocol/ids.js';
import { keeping } from '../protocol/keeping.js';
import { farEntry } from '../protocol/link-api.js';
import { route } from '../protocol/machine.js';
import { parseJson } from '../system/json.js';
import { isSamePlace } from '../system/paths.js';
import { readJsonFile, writeJsonFile } from './json-file.js';

const SELF = 'self.json';

const self = keeping({ id: z.string().regex(MACHINE_ID), home: z.string() });

const storedMachine = keeping({
  id: z.string().regex(MACHINE_ID),
  name: z.string().regex(MACHINE_NAME),
  /** Set if this machine dials it. */
  route: route.nullable().default(null),
  knownAs: z.string().nullable().default(null),
  /** Its record came with a copy of another home, so it is not dialled until a person says so. */
  copied: z.boolean().default(false),
  dialsUs: z.boolean().default(false),
  /** The id of a machine that dials both. */
  hub: z.string().nullable().default(null),
  version: z.string().nullable().default(null),
  lastContact: z.string().nullable().default(null),
  clockAheadMs: z.number().default(0),
  /** How far its inbox has been copied to this one, as a place in its journal. */
  inboxAt: z.number().nullable().default(null),
  /** As last heard. The next link brings them again, so a fault in them loses nothing. */
  entries: z.array(farEntry).catch([]),
});

export type StoredMachine = z.infer<typeof storedMachine>;

export function blankMachine(id: string, name: string): StoredMachine {
  return storedMachine.parse({ id, name });
}

/** For a process other than the daemon, which is to change nothing. What cannot be read is left out. */
export function peekMachines(home: string): StoredMachine[] {
  const read = (name: string): unknown => parseJson(readFileSync(join(paths.machines(home), name), 'utf8'));
  return filesOfMachines(home).flatMap((name) => storedMachine.safeParse(read(name)).data ?? []);
}

function filesOfMachines(home: string): string[] {
  const directory = paths.machines(home);
  return (existsSync(directory) ? readdirSync(directory) : []).filter((name) => /^n_\w+\.json$/.test(name));
}

export class MachineFiles {
  readonly #directory: string;
  #id?: string;

  constructor(private readonly home: string) {
    this.#directory = paths.machines(home);
  }

  /** It is made at the first link, so a home that has none stores nothing. */
  get ownId(): string {
    return (this.#id ??= this.#claim(newId('n')));
  }

  readAll(): StoredMachine[] {
    const found = filesOfMachines(this.home).flatMap((name) => this.#read(name, storedMachine) ?? []);
    const own = this.#read(SELF, self);
    if (!own || isSamePlace(own.home, this.home)) this.#id = own?.id;
    else if (!existsSync(join(paths.machines(own.home), SELF))) this.#id = this.#claim(own.id);
    else {
      // Two homes with one id would each cut the other's links, and send the same mail.
      for (const machine of found) this.save(Object.assign(machine, { copied: true }));
      this.#id = this.#claim(newId('n'));
    }
    return found;
  }

  save(machine: StoredMachine): void {
    this.#write(`${machine.id}.json`, machine);
  }

  remove(id: string): void {
    rmSync(join(this.#directory, `${id}.json`), { force: true });
  }

  #claim(id: string): string {
    this.#write(SELF, { id, home: this.home });
    return id;
  }

  #write(name: string, content: object): void {
    writeJsonFile(join(makePrivateDirectory(this.#directory), name), content);
  }

  #read<T>(name: string, schema: z.ZodType<T>): T | undefined {
    return readJsonFile(this.home, join(this.#directory, name), schema, 'machine-');
  }
}
