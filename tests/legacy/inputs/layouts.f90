module layouts
  structure /date/
    integer*1 day, month
    integer year
  end structure
end module
