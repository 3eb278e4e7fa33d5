import { vibeRig } from '../rigs/vibe.js';
import { manifestConformance } from './suite.js';

manifestConformance(vibeRig, 'headless');
