import { readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../../system/json.js';
import { programVersion, type Environment } from '../../../system/programs.js';

/** The makers' packages, and those with the program for one platform. */
const PACKAGE = /^(opencode-ai|@opencode\/cli|(opencode|@opencode\/cli)-(linux|darwin)-.+)$/;

const manifest = z.object({ name: z.string().regex(PACKAGE), version: z.string() });

/** OpenCode 1 takes seconds to say its version, so the npm package that holds the program is asked first. */
export async function readVersion(program: string, env: Environment): Promise<string | undefined> {
  return (await packagedVersion(program).catch(() => undefined)) ?? programVersion(program, env);
}

async function packagedVersion(program: string): Promise<string | undefined> {
  const path = join(await realpath(program), '../../package.json');
  return manifest.safeParse(parseJson(await readFile(path, 'utf8'))).data?.version;
}
