import { opencodeRig } from '../rigs/opencode.js';
import { ptyConformance } from './suite.js';

ptyConformance(opencodeRig);
