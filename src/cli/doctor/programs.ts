// The programs that Nexus runs on, and runs.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { OLDEST_TMUX, tmuxVersion } from '../../backends/tmux/version.js';
import { findAdapter } from '../../harnesses/adapters.js';
import type { Adapter, Harness } from '../../harnesses/harness.js';
import { BUILT_IN } from '../../harnesses/registry.js';
import { atVersion, installedVersion, versionNeeded } from '../../harnesses/versions.js';
import { parseJson } from '../../system/json.js';
import { findProgram, isOlder, type Environment } from '../../system/programs.js';
import type { Finding } from '../../ui/findings.js';
import { error, ok, warning } from './finding.js';
import { checkTmuxSetup } from './tmux.js';

const OLDEST_NODE = '20.19';

export async function checkPrograms(home: string, env: Environment): Promise<Finding[]> {
  const [tmux, setup, ...harnesses] = await Promise.all([
    checkTmux(env),
    checkTmuxSetup(env),
    ...BUILT_IN.map((harness) => checkHarness(home, harness, env)),
  ]);
  return [checkAge('Node', process.versions.node, OLDEST_NODE), tmux, ...setup, ...harnesses.flat()];
}

async function checkTmux(env: Environment): Promise<Finding> {
  const version = await tmuxVersion(env);
  if (version) return checkAge('tmux', version, OLDEST_TMUX);
  return warning(
    'tmux',
    'It is not installed, so headed agents run on a raw PTY.',
    `Install tmux ${OLDEST_TMUX} or later.`,
  );
}

function checkAge(check: string, version: string, oldest: string): Finding {
  return isOlder(version, oldest)
    ? error(check, `${version} is too old.`, `Install ${oldest} or later.`)
    : ok(check, version);
}

async function checkHarness(home: string, harness: Harness, env: Environment): Promise<Finding[]> {
  const { id, program } = harness;
  const path = findProgram(program, env);
  if (!path) return [warning(id, 'It is not installed.', `To use it, install it and put "${program}" on PATH.`)];
  const version = await installedVersion(harness, path, env);
  const { testedVersion, headless } = atVersion(harness, version);
  const needed = versionNeeded(harness, version);
  // Like a vendor that is not installed, an old one matters only to those who use it.
  const advice = needed
    ? `Nexus does not start one so old. Install ${needed} or later.`
    : `If it misbehaves, install ${testedVersion}.`;
  const own = checkTested(id, version, testedVersion, advice);
  if (!headless?.adapter) return [own];
  const check = `${id} adapter`;
  const setUp = `"nexus harness setup ${id}"`;
  const adapter = findAdapter(home, id, headless.adapter, env);
  if (!adapter) return [own, warning(check, 'It is not installed. Only headless agents need it.', `Run ${setUp}.`)];
  const fix = `If it misbehaves, take it off PATH and run ${setUp}.`;
  return [own, checkTested(check, adapterVersion(adapter, headless.adapter), headless.adapter.version, fix)];
}

function checkTested(check: string, version: string | undefined, tested: string | undefined, fix: string): Finding {
  if (version === tested) return ok(check, `${version}, the tested version`);
  return warning(check, `Its version is ${version ?? 'unknown'}, and Nexus was tested with ${tested}.`, fix);
}

/** From its package, since an adapter may take `--version` for a request to start. */
function adapterVersion(program: string, adapter: Adapter): string | undefined {
  const [above] = realpathSync(program).split(`/${adapter.package}/`);
  const file = join(above ?? '', adapter.package, 'package.json');
  return existsSync(file)
    ? z.object({ version: z.string() }).safeParse(parseJson(readFileSync(file, 'utf8'))).data?.version
    : undefined;
}
