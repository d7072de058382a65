#pragma once
// The .cudaversion.lock format.
