// What Nexus does in an author's worktree, so that the author never has to run git.
import { copyFileSync, existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import type { StoredWorktree } from '../../protocol/stored.js';
import { isSamePlace } from '../../system/paths.js';
import { unfinishedOperation } from '../worktrees/changes.js';
import { isKill, type Git } from '../worktrees/git.js';
import { clearStaleLocks, gitsEnd, locksOf } from '../worktrees/locks.js';
import { SAVED_REFS } from '../worktrees/save.js';
import { isAstray, locate } from '../worktrees/site.js';
import { pathsChanged } from './changes.js';
import { commitStaged, type Wording } from './commit.js';
import { checkNoMarkers, checkNothingNested } from './fitness.js';
import { forkPoint, isAncestor, plainMerge, tipOf, unmergedFiles } from './fork.js';
import { restoreStaged } from './take-back.js';

/** It is there while git merges, and names the two commits. */
const MERGE_NOTE = 'nexus-merge';

/** An agent that is only `borrowed` may work on any branch but the target. */
export interface Bounds {
  branch: string | null;
  into: string;
  borrowed: boolean;
}

export class Workplace {
  /** Throws unless the worktree is there, and still of the repository that it was made from. */
  static async open(home: string, worktree: StoredWorktree, anyGit: Git): Promise<Workplace> {
    const site = await locate(home, worktree, anyGit);
    const refuse = (why: string): never => {
      throw new NexusError('not_possible', `The worktree ${worktree.path} cannot be used: ${why}`);
    };
    if (isAstray(site)) return refuse(`${site.why}. ${site.cure}`);
    const { tree, gitDirectory, common } = site;
    if (!tree || !gitDirectory || !common) return refuse(`it has been deleted. Its branch is ${worktree.branch}.`);
    if (worktree.common !== null && !isSamePlace(worktree.common, common))
      return refuse('its ".git" leads to another repository.');
    return new Workplace(
      anyGit.in(tree),
      gitDirectory,
      locksOf(gitDirectory, common, worktree.branch),
      worktree.hasCopies ? worktree.repository : undefined,
    );
  }

  private constructor(
    readonly git: Git,
    private readonly gitDirectory: string,
    private readonly locks: string[],
    /** The user's own checkout, if files were copied from there. */
    private readonly source: string | undefined,
  ) {}

  /** Commits all that is uncommitted, and returns the commit that it is then at. `conflicted` must have no markers. */
  async commitAll(wording: Wording, conflicted: string[], bounds: Bounds): Promise<string> {
    const { git, gitDirectory } = this;
    await this.#mendAfterKill();
    const operation = unfinishedOperation({ git, gitDirectory, tree: git.cwd });
    if (operation && operation !== 'merge')
      throw new NexusError('not_possible', `The worktree has an unfinished ${operation}. Finish or abort that first.`);
    await checkNoMarkers(git, [...conflicted, ...(await unmergedFiles(git))]);
    await checkNothingNested(git);
    await this.#keepToBranch(bounds);
    await this.#stageAll(git);
    if (operation || (await this.#hasStaged())) await commitStaged(git, wording);
    return git.run('rev-parse', 'HEAD');
  }

  /** Begins a merge and leaves it open. Returns the files in conflict. */
  async startMerge(commit: string, bounds: Bounds): Promise<string[]> {
    const { git } = this;
    await this.#mendAfterKill();
    if (existsSync(join(this.gitDirectory, 'MERGE_HEAD'))) return unmergedFiles(git);
    await this.#keepToBranch(bounds);
    // What came after the submission would be in the merge's way.
    await this.#stageAll(git);
    if (await this.#hasStaged()) {
      const head = await git.run('rev-parse', 'HEAD');
      const saved = await git.makeCommit(await git.run('write-tree'), [head], 'Save work before a merge');
      await git.run('update-ref', 'HEAD', saved, head);
    }
    const note = join(this.gitDirectory, MERGE_NOTE);
    writeFileSync(note, `${await git.run('rev-parse', 'HEAD')} ${commit}`);
    await git.run(...plainMerge('--no-ff', '--no-commit', commit)).catch((error: unknown) => {
      if (isKill(error)) throw error;
      rmSync(note);
      if (!existsSync(join(this.gitDirectory, 'MERGE_HEAD'))) throw error;
    });
    rmSync(note, { force: true });
    return unmergedFiles(git);
  }

  /** A commit of the files as they are. It changes no file, index or ref. */
  async snapshot(): Promise<string> {
    const [own, index] = [join(this.gitDirectory, 'index'), join(this.gitDirectory, `nexus-${newId('e')}`)];
    const git = this.git.with({ variables: { GIT_INDEX_FILE: index } });
    try {
      // With a copy, git reads only the files that have changed. It judges that by the index's time too.
      const { atime, mtime } = statSync(own);
      copyFileSync(own, index);
      utimesSync(index, atime, mtime);
      await this.#stageAll(git);
      const tree = await git.run('write-tree');
      const [head = '', headTree] = await git.list('rev-parse', 'HEAD', 'HEAD^{tree}');
      const isMerging = existsSync(join(this.gitDirectory, 'MERGE_HEAD'));
      if (tree === headTree && !isMerging) return head;
      return await git.makeCommit(tree, isMerging ? [head, 'MERGE_HEAD'] : [head], 'Uncommitted work');
    } finally {
      rmSync(index, { force: true });
    }
  }

  /** A file that `copy` brought from the user's checkout is no work, and may be a secret that git does not ignore. */
  async #stageAll(git: Git): Promise<void> {
    const { source } = this;
    const add = ['add', '--all', ...(existsSync(join(this.gitDirectory, 'info/sparse-checkout')) ? ['--sparse'] : [])];
    if (source === undefined) return void (await git.run(...add));
    const added = await git.list('ls-files', '-z', '--others', '--exclude-standard');
    const twins = added.filter((path) => isSameFile(join(git.cwd, path), join(source, path)));
    const tracked = new Set(twins.length > 0 ? await this.git.in(source).list('ls-files', '-z') : []);
    const copies = twins.filter((path) => !tracked.has(path)).map((path) => `:(exclude,literal)${path}`);
    await git.with({ input: ['.', ...copies].join('\0') }).run(...add, '--pathspec-from-file=-', '--pathspec-file-nul');
  }

  /** Takes back a merge that was cut short, whose files would pass for the author's work. They stay under a ref. */
  async #mendAfterKill(): Promise<void> {
    const { git } = this;
    const note = join(this.gitDirectory, MERGE_NOTE);
    const [head, commit] = existsSync(note) ? readFileSync(note, 'utf8').split(' ') : [];
    if (commit) await gitsEnd([git.cwd]);
    await clearStaleLocks(git.cwd, this.locks);
    if (commit && head === (await git.commit('HEAD'))) {
      await git.run('merge', '--quit');
      await this.#stageAll(git);
      const found = await this.snapshot();
      if (found !== head) await git.run('update-ref', `${SAVED_REFS}/half-merged-${found.slice(0, 7)}`, found);
      await restoreStaged(git, await pathsChanged(git, await forkPoint(git, 'HEAD', commit, null), commit));
    }
    rmSync(note, { force: true });
  }

  async #hasStaged(): Promise<boolean> {
    return (await this.git.ask('diff-index', '--cached', '--quiet', 'HEAD', '--')) === undefined;
  }

  /** An author may have checked out any branch, and a commit must not go onto one of the user's. */
  async #keepToBranch({ branch, into, borrowed }: Bounds): Promise<void> {
    const { git } = this;
    const head = await git.ask('symbolic-ref', '--quiet', 'HEAD');
    if (!branch || head === `refs/heads/${branch}` || (borrowed && head !== `refs/heads/${into}`)) return;
    const own = await tipOf(git, branch);
    if (own && !(await isAncestor(git, own, 'HEAD')))
      throw new NexusError(
        'not_possible',
        `The worktree has left its branch ${branch}, which has other commits. Go back to it first.`,
      );
    await git.run('update-ref', `refs/heads/${branch}`, 'HEAD');
    await git.run('symbolic-ref', 'HEAD', `refs/heads/${branch}`);
  }
}

/** Empty files are all alike, so that says nothing of where one came from. */
function isSameFile(one: string, other: string): boolean {
  const [first, second] = [one, other].map((path) => (existsSync(path) ? statSync(path) : undefined));
  const mayBe = first?.isFile() && second?.isFile() && first.size === second.size && first.size > 0;
  return mayBe === true && readFileSync(one).equals(readFileSync(other));
}
