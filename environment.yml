# conda env create -f environment.yml && conda activate vislib && vislib lab
name: vislib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.14
  - anywidget>=0.11
  - av>=17.1
  - imagecodecs>=2026.3
  - ipywidgets>=8.1
  - jupyterlab>=4.5
  - lazy-loader>=0.4
  - matplotlib-base>=3.11
  - natsort>=8.4
  - numba>=0.63,<0.69
  - numpy>=2.3
  - pillow>=12
  - pillow-heif>=1.1
  - scikit-image>=0.26
  - scipy>=1.18
  - sympy>=1.14
  - tifffile>=2026.3
  - tqdm>=4.70
  - typer>=0.27.3
  - pip
  - pip:
      - --editable .
