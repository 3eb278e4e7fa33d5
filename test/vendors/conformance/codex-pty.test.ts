import { codexRig } from '../rigs/codex.js';
import { ptyConformance } from './suite.js';

ptyConformance(codexRig);
