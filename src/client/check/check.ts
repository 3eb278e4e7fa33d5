import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import untildify from 'untildify';
import { harnessFromManifest } from '../../harnesses/manifests/harness.js';
import { BUILT_IN, builtInHarness } from '../../harnesses/registry.js';
import { atVersion } from '../../harnesses/versions.js';
import { paths } from '../../install/home.js';
import type { AgentMode } from '../../protocol/agent.js';
import { codeOf, messageOf, NexusError } from '../../protocol/errors.js';
import type { Finding, HarnessCheck } from '../../protocol/harness-check.js';
import { adviseOnMissing, HARNESS_ID } from '../../protocol/manifest.js';
import { listManifestFiles, readManifest } from '../../store/manifests.js';
import { unlessAborted } from '../../system/deferred.js';
import { findProgram, type Environment } from '../../system/programs.js';
import { didYouMean } from '../../text/suggest.js';
import type { Caller } from '../connection.js';
import type { CheckOptions } from '../options.js';
import { inMode, revised } from './finding.js';
import { checkHeaded } from './headed.js';
import { checkHeadless } from './headless.js';
import { checkProfile } from './profile.js';
import type { Subject } from './subject.js';
import { checkTurn } from './turn.js';

/** What is known before any turn. */
type Survey = Omit<HarnessCheck, 'file' | 'tested' | 'ok'>;

/** Validates the manifest with that id or path, and finds out what its agents get. Throws if none would start. */
export async function checkHarness(
  caller: Caller,
  idOrPath: string,
  options: CheckOptions = {},
): Promise<HarnessCheck> {
  options.signal?.throwIfAborted();
  const subject = subjectOf(caller, idOrPath, options);
  const { file, manifest, harness } = subject;
  if (options.tui && !harness.headed)
    throw new NexusError('bad_usage', `${file} has no [headed] table. Leave out --tui.`);
  const survey = await (harness.extends ? surveyProfile(caller.home, subject, options) : surveyAgent(subject, options));
  const findings = revised(survey.findings, options.turn ? await prove(caller.home, subject, survey, options) : []);
  return { file, tested: manifest.tested ?? null, ok: !findings.some(hasFailed), ...survey, findings };
}

function subjectOf({ home, env }: Caller, idOrPath: string, { argv = [], cwd, signal }: CheckOptions): Subject {
  const file = /\/|\.toml$/i.test(idOrPath) ? resolve(untildify(idOrPath)) : manifestOf(home, idOrPath.toLowerCase());
  const manifest = readManifest(file, BUILT_IN);
  const name = basename(file)
    .replace(/\.toml$/i, '')
    .toLowerCase();
  const harness = harnessFromManifest(HARNESS_ID.test(name) && !builtInHarness(name) ? name : 'checked', manifest);
  const place = manifest.command.cwd ?? (cwd && resolve(untildify(cwd)));
  if (place !== undefined && !statSync(place, { throwIfNoEntry: false })?.isDirectory())
    throw new NexusError('bad_usage', `There is no directory "${place}" to run in. Make it, or name another.`);
  return {
    file,
    manifest,
    harness,
    env: { ...(env as Environment), ...manifest.command.env },
    argv,
    cwd: place,
    signal,
  };
}

async function surveyProfile(home: string, subject: Subject, { tui }: CheckOptions): Promise<Survey> {
  const { harness, env, signal } = subject;
  const program = findProgram(harness.program, env) ?? refuseMissing(subject, harness.program);
  const found = await unlessAborted(checkProfile(home, harness, program, env), signal);
  return { program, mode: tui || found.faults.headless ? 'headed' : 'headless', findings: [], ...found };
}

/** A mode whose program is not installed is only lacking, so long as the other has its own. */
async function surveyAgent(subject: Subject, { tui }: CheckOptions): Promise<Survey> {
  const { manifest, harness, env } = subject;
  const { headed, command } = manifest;
  const names = { headless: tui ? undefined : command.program, headed: headed && (headed.program ?? command.program) };
  const [agent, terminal] = [names.headless, names.headed].map((name) => name && findProgram(name, env));
  const program = agent ?? terminal ?? refuseMissing(subject, names.headless ?? names.headed ?? harness.program);
  const missing = (mode: AgentMode, name = names[mode]): Finding[] =>
    name ? inMode(mode, [['program', 'lacks', `"${name}" was not found. ${adviseOnMissing(name)}`]]) : [];
  const ofTui = headed && terminal ? checkHeaded(subject, headed, terminal) : missing('headed');
  if (!agent) return { program, mode: 'headed', findings: [...missing('headless'), ...ofTui] };
  const found = await checkHeadless(subject, agent).catch((error: unknown) => {
    if (!terminal || codeOf(error) !== 'launch_failed') throw error;
    return { findings: inMode('headless', [['program', 'failed', messageOf(error)]]) };
  });
  return { program, mode: 'headless', ...found, findings: [...found.findings, ...ofTui] };
}

async function prove(home: string, subject: Subject, survey: Survey, options: CheckOptions): Promise<Finding[]> {
  const { mode } = survey;
  const known = survey.findings.filter((each) => each.mode === mode);
  if (known.some(hasFailed)) return inMode(mode, [['turn', 'unknown', 'No turn was spent. Fix what failed first.']]);
  options.onProgress?.(`Spending one turn of a temporary ${mode} agent. This costs tokens.`);
  const harness = survey.extends ? atVersion(subject.harness, survey.version ?? undefined) : subject.harness;
  return checkTurn(home, subject, {
    mode,
    lacks: harness[mode]?.lacks ?? {},
    byShell: subject.manifest.tools?.shell ?? false,
    resumes: !known.some(({ topic, verdict }) => topic === 'resume' && verdict === 'lacks'),
    timeoutMs: options.timeoutMs,
  });
}

function hasFailed({ verdict }: Finding): boolean {
  return verdict === 'failed';
}

function refuseMissing({ file }: Subject, program: string): never {
  throw new NexusError(
    'launch_failed',
    `${file} is valid, but its program "${program}" was not found. ${adviseOnMissing(program)}`,
  );
}

function manifestOf(home: string, id: string): string {
  if (builtInHarness(id))
    throw new NexusError('bad_usage', `${id} is built in and has no manifest. "nexus doctor" checks it.`);
  const files = listManifestFiles(paths.manifests(home));
  const file = files.find((each) => each.id === id)?.file;
  if (file) return file;
  const hint = didYouMean(
    id,
    files.map((each) => each.id),
  );
  throw new NexusError(
    'no_such_harness',
    `There is no manifest for ${JSON.stringify(id)} in ${paths.manifests(home)}.${hint}`,
  );
}
