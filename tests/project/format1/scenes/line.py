import matplotlib.pyplot as plt

import figmake

plt.figure(figsize=(1, 1)).add_subplot(xticks=[], yticks=[]).plot(figmake.results("fit").y)
plt.show()
